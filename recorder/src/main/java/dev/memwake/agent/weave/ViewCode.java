package dev.memwake.agent.weave;

import org.objectweb.asm.Opcodes;

/**
 * The hooks in a {@code ByteBuffer}'s bulk copies and in channels, which are too hot for an
 * advice's boxing. The {@link Bridge} packs each use into one word: an index, a length and two
 * flags.
 */
public final class ViewCode {
  private static final String BUFFER = "Ljava/nio/ByteBuffer;";
  private static final int THIS = -1;

  private static final int READS = 0;
  private static final int WRITES = 1;
  private static final int BY_KERNEL = 2;

  private ViewCode() {}

  public static int indexOf(long use) {
    return (int) (use >>> 33);
  }

  public static int lengthOf(long use) {
    return (int) (use >>> 2) & Integer.MAX_VALUE;
  }

  /** Whether the buffer's memory is written, as by a channel's {@code read}. */
  public static boolean writes(long use) {
    return (use & WRITES) != 0;
  }

  public static boolean isByKernel(long use) {
    return (use & BY_KERNEL) != 0;
  }

  /** Hooks the three methods of {@code ByteBuffer} in which all its bulk copies end. */
  public static void hookCopies(Target buffer) {
    checkCopy(buffer, "getArray(I[BII)", THIS, 0, READS);
    checkCopy(buffer, "putArray(I[BII)", THIS, 0, WRITES);
    checkCopy(buffer, "putBuffer(I" + BUFFER + "II)", 1, 2, READS);
    checkCopy(buffer, "putBuffer(I" + BUFFER + "II)", THIS, 0, WRITES);
  }

  /** Hooks {@code IOUtil}, through which files, pipes and connected sockets read and write. */
  public static void hookChannels(Target util) {
    util.require("bufferAddress(" + BUFFER + ")");
    checkTransfers(util, "write", READS);
    checkTransfers(util, "read", WRITES);
  }

  public static void hookDatagrams(Target channel) {
    checkDatagram(channel, "sendFromNativeBuffer(Ljava/io/FileDescriptor;" + BUFFER, 1, READS);
    checkDatagram(channel, "receiveIntoNativeBuffer(" + BUFFER, 0, WRITES);
  }

  /** The buffer and the index are numbers of arguments. The length is always the fourth. */
  private static void checkCopy(Target type, String signature, int buffer, int index, int flags) {
    type.patch(
        signature,
        (next, place) ->
            MethodCode.atStart(
                next,
                place,
                method -> {
                  method.code.visitVarInsn(Opcodes.ALOAD, buffer + 1);
                  method.code.dup();
                  method.code.visitFieldInsn(Opcodes.GETFIELD, method.owner, "hb", "[B");
                  method.code.loadArg(index);
                  method.code.loadArg(3);
                  method.code.push(flags);
                  method.callBridge("copy", "(" + BUFFER + "[BIII)V");
                }));
  }

  /** Wherever an address is taken, so that a gathering write checks just the buffers it sends. */
  private static void checkTransfers(Target util, String methods, int flags) {
    util.patch(
        methods,
        (next, place) ->
            new MethodCode(next, place) {
              @Override
              public void visitMethodInsn(
                  int opcode, String callee, String name, String descriptor, boolean isInterface) {
                if (name.equals("bufferAddress")) {
                  code.dup();
                  transfer(this, flags);
                }
                super.visitMethodInsn(opcode, callee, name, descriptor, isInterface);
              }
            });
  }

  private static void checkDatagram(Target channel, String signature, int buffer, int flags) {
    channel.patch(
        signature,
        (next, place) ->
            MethodCode.atStart(
                next,
                place,
                method -> {
                  method.code.loadArg(buffer);
                  transfer(method, flags);
                }));
  }

  private static void transfer(MethodCode method, int flags) {
    method.code.push(flags | BY_KERNEL);
    method.callBridge("transfer", "(" + BUFFER + "I)V");
  }
}
