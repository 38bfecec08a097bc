package dev.turngate.otlp;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.protobuf.InvalidProtocolBufferException;
import java.io.BufferedInputStream;
import java.io.CharConversionException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * Reads a file of spans of any size, in any of the forms that OTLP is saved in, as small requests.
 * In JSON, it reads the logs beside them too.
 */
public final class TraceFile {
  /** Takes checked export requests. */
  public interface Sink {
    void accept(Signal signal, Slice request) throws IOException, InterruptedException;
  }

  private static final int HEAD_BYTES = 256;

  private TraceFile() {}

  /** Throws {@link MalformedException} with the cause if it holds no OTLP spans. */
  public static void read(InputStream file, Sink sink) throws IOException, InterruptedException {
    if (!readAny(file, sink)) {
      throw new MalformedException(
          "no OTLP spans in it; they would be under resourceSpans, or batches");
    }
  }

  /** This is the same where there may be none. Returns whether there were any spans or logs. */
  public static boolean readAny(InputStream file, Sink sink)
      throws IOException, InterruptedException {
    var batches = new Regrouper(sink);
    try {
      read(new BufferedInputStream(file, 64 << 10), batches, true);
    } catch (JsonProcessingException e) {
      throw JsonToProto.malformed(e);
    } catch (CharConversionException e) {
      throw new MalformedException("neither text in a known encoding nor OTLP protobuf");
    } catch (InvalidProtocolBufferException e) {
      throw new MalformedException("neither JSON nor whole OTLP protobuf");
    } catch (EOFException | ZipException | ZstdIOException e) {
      throw new MalformedException("the file is cut short or damaged");
    }
    return batches.finish();
  }

  private static void read(BufferedInputStream in, Regrouper out, boolean mayBeCompressed)
      throws IOException, InterruptedException {
    in.mark(HEAD_BYTES);
    String head = new String(in.readNBytes(HEAD_BYTES), StandardCharsets.ISO_8859_1);
    in.reset();
    if (mayBeCompressed && head.startsWith("\u001f\u008b")) {
      read(new BufferedInputStream(new GZIPInputStream(in, 64 << 10)), out, false);
    } else if (mayBeCompressed && head.startsWith("(\u00b5/\u00fd")) {
      read(new BufferedInputStream(new ZstdInputStreamNoFinalizer(in)), out, false);
    } else if (head.matches("(?s)\n.*[\\x00-\\x08\\x12].*")) {
      ProtoTraces.read(in, out);
    } else if (head.matches("(?s)[\\x00-\\x03]...\n.*\\x12.*")) {
      ProtoTraces.readFramed(in, out);
    } else if (head.matches("(?s)[\\s\\x00\\xEF\\xBB\\xBF\\xFE\\xFF]*([{\\[].*)?")) {
      JsonTraces.read(in, out);
    } else {
      throw new MalformedException(
          "not OTLP: expected JSON, JSON lines or protobuf, plain or in gzip or zstd");
    }
  }
}
