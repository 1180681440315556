package dev.memwake.junit;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test once for each {@link Jupiter}, which is its first parameter. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "{displayName} on the {0} Jupiter")
@EnumSource(Jupiter.class)
@interface OnEveryJupiter {}
