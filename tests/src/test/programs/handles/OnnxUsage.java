package handles;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.io.ByteArrayOutputStream;
import java.util.Map;

final class OnnxUsage implements Usage {
  private final OrtEnvironment environment = OrtEnvironment.getEnvironment();

  OnnxUsage() throws OrtException {
    environment.setTelemetry(false);
  }

  @Override
  public void buggy() throws OrtException {
    OrtSession session = openSession();
    for (int i = 0; i < 2; i++) {
      dropResult(session, makeInput());
    }
  }

  private OrtSession openSession() throws OrtException {
    return environment.createSession(identityModel());
  }

  private OnnxTensor makeInput() throws OrtException {
    return OnnxTensor.createTensor(environment, new float[10]);
  }

  private static void dropResult(OrtSession session, OnnxTensor input) throws OrtException {
    session.run(Map.of("x", input)).get(0).getValue();
  }

  @Override
  public void clean() throws OrtException {
    try (OrtSession session = openSession();
        var options = new OrtSession.RunOptions();
        OnnxTensor input = makeInput();
        OrtSession.Result result = session.run(Map.of("x", input), options)) {
      result.get(0).getValue();
    }
    try (var options = new OrtSession.SessionOptions()) {
      environment.createSession(identityModel(), options).close();
    }
  }

  /** The protocol buffer of a model whose output y is its input x, a tensor of floats. */
  private static byte[] identityModel() {
    byte[] floats = field(2, field(1, number(1, 1)));
    byte[] node = field(1, text(1, "x"), text(2, "y"), text(4, "Identity"));
    byte[] graph =
        field(
            7,
            node,
            text(2, "g"),
            field(11, text(1, "x"), floats),
            field(12, text(1, "y"), floats));
    return join(number(1, 8), graph, field(8, number(2, 13)));
  }

  private static byte[] number(int tag, int value) {
    return new byte[] {(byte) (tag << 3), (byte) value};
  }

  private static byte[] text(int tag, String value) {
    return field(tag, value.getBytes());
  }

  private static byte[] field(int tag, byte[]... parts) {
    byte[] body = join(parts);
    return join(new byte[] {(byte) (tag << 3 | 2), (byte) body.length}, body);
  }

  private static byte[] join(byte[]... parts) {
    var joined = new ByteArrayOutputStream();
    for (byte[] part : parts) {
      joined.writeBytes(part);
    }
    return joined.toByteArray();
  }
}
