package dev.turngate.otlp;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import java.util.List;
import java.util.Random;

/** Fills any OTLP message from its descriptor, favouring the values that codecs get wrong. */
final class RandomMessages {
  private static final List<String> TEXTS =
      List.of(
          "",
          "a",
          "b",
          "gen_ai.usage.input_tokens",
          "turngate.x",
          "é返🙏",
          "\"\\\n\t",
          "x".repeat(200));
  private static final List<Long> INTEGERS =
      List.of(0L, 1L, -1L, 2L, 127L, 128L, 0x300L, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE);
  private static final List<Double> REALS =
      List.of(
          0.0, 1.5, -1e-300, 1e300, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);

  private final Random random;

  RandomMessages(long seed) {
    random = new Random(seed);
  }

  @SuppressWarnings("unchecked")
  <M extends Message> M fill(M prototype, int depth) {
    Message.Builder builder = prototype.newBuilderForType();
    for (FieldDescriptor field : builder.getDescriptorForType().getFields()) {
      boolean nested = field.getType() == FieldDescriptor.Type.MESSAGE;
      boolean member = field.getRealContainingOneof() != null;
      if ((nested && depth == 0) || random.nextInt(10) < (member ? 7 : 1)) {
        continue;
      }
      if (field.isRepeated()) {
        for (int count = random.nextInt(3); count >= 0; count--) {
          builder.addRepeatedField(field, value(builder, field, depth));
        }
      } else {
        builder.setField(field, value(builder, field, depth));
      }
    }
    return (M) builder.build();
  }

  private Object value(Message.Builder owner, FieldDescriptor field, int depth) {
    return switch (field.getJavaType()) {
      case MESSAGE -> fill(owner.newBuilderForField(field).build(), depth - 1);
      case STRING -> pick(TEXTS);
      case INT -> pick(INTEGERS).intValue();
      case LONG -> pick(INTEGERS);
      case DOUBLE, FLOAT -> pick(REALS);
      case BOOLEAN -> random.nextBoolean();
      case ENUM -> pick(field.getEnumType().getValues());
      case BYTE_STRING -> {
        byte[] bytes = new byte[field.getName().equals("trace_id") ? 16 : 8];
        random.nextBytes(bytes);
        yield ByteString.copyFrom(bytes);
      }
    };
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
