package dev.memwake.junit;

import java.util.Optional;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Asks a test template, such as a parameterized test, what it gives to its invocation. */
final class Templates {
  private Templates() {}

  /** Jupiter fails a test whose parameter two resolvers claim, and lets neither ask the other. */
  static boolean supply(ParameterContext parameter, ExtensionContext context) {
    return field(context, "testDescriptor")
        .flatMap(descriptor -> field(descriptor, "invocationContext"))
        .filter(TestTemplateInvocationContext.class::isInstance)
        .stream()
        .flatMap(
            template ->
                ((TestTemplateInvocationContext) template).getAdditionalExtensions().stream())
        .anyMatch(
            other ->
                other instanceof ParameterResolver resolver
                    && !(other instanceof MemoryExtension)
                    && resolver.supportsParameter(parameter, context));
  }

  private static Optional<Object> field(Object object, String name) {
    return ReflectionSupport.findFields(
            object.getClass(),
            field -> field.getName().equals(name),
            HierarchyTraversalMode.BOTTOM_UP)
        .stream()
        .findFirst()
        .flatMap(field -> ReflectionSupport.tryToReadFieldValue(field, object).toOptional());
  }
}
