package cipherlab;

import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.Provider;
import java.util.Arrays;

/** The {@code file} workload: read, process and write, a buffer at a time. */
final class FileToFile implements Case {
  private final Engine engine;
  private final Line request;
  private final Path outputPath;
  private final long bytes;
  private final int pieceBytes;

  FileToFile(Provider provider, Line request) throws GeneralSecurityException {
    this.request = request;
    engine = new Engine(provider, request);
    outputPath = Path.of(request.text("folder"), "output-" + ProcessHandle.current().pid());
    bytes = request.number("bytes");
    pieceBytes = (int) Math.min(bytes, request.count("buffer"));
  }

  private void copy(byte[] input, byte[] output) throws GeneralSecurityException, IOException {
    try (InputStream source = new FileInputStream(request.text("input"));
        FileOutputStream sink = new FileOutputStream(outputPath.toFile())) {
      for (long left = bytes; left > 0; left -= pieceBytes) {
        int length = (int) Math.min(left, pieceBytes);
        if (source.readNBytes(input, 0, length) < length) {
          throw new EOFException("the input has become shorter");
        }
        int filled = engine.filledLength(length);
        Arrays.fill(input, length, filled, (byte) 0);
        // A cipher that finishes a message goes back to its IV, as each piece of CTS needs.
        int written =
            engine.needsWholeMessage
                ? engine.cipher.doFinal(input, 0, filled, output, 0)
                : engine.cipher.update(input, 0, filled, output, 0);
        sink.write(output, 0, written);
      }
      if (!engine.needsWholeMessage) {
        sink.write(engine.cipher.doFinal(engine.tag()));
      }
      if (Boolean.parseBoolean(request.text("sync"))) {
        sink.getFD().sync();
      }
    }
  }

  private byte[] inputBuffer() {
    return new byte[pieceBytes + Engine.SLACK];
  }

  /** The JDK holds an AEAD's plaintext back until the tag, and asks for room for all of it. */
  private byte[] outputBuffer() {
    boolean isHeldBack = engine.isAead && !engine.encrypts;
    return new byte[(isHeldBack ? request.count("bytes") : pieceBytes) + 2 * Engine.SLACK];
  }

  @Override
  public String kernel() {
    return engine.kernel();
  }

  @Override
  public void check(MessageDigest output) throws GeneralSecurityException, IOException {
    try (var hasher = new DigestOutputStream(OutputStream.nullOutputStream(), output)) {
      engine.restart();
      copy(inputBuffer(), outputBuffer());
      Files.copy(outputPath, hasher);
    } finally {
      Files.deleteIfExists(outputPath);
    }
  }

  @Override
  public void warmUp() throws GeneralSecurityException, IOException {
    Memory.warmUp(engine, bytes);
  }

  @Override
  public Meter run(long iterations) throws GeneralSecurityException, IOException {
    byte[] input = inputBuffer();
    byte[] output = outputBuffer();
    Meter meter = new Meter();
    for (long i = 0; i < iterations; i++) {
      try {
        engine.restart();
        meter.time(1, () -> copy(input, output));
      } finally {
        Files.deleteIfExists(outputPath);
      }
    }
    return meter;
  }
}
