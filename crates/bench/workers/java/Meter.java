package cipherlab;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;

/** Adds up wall and CPU time. CPU time is the timed threads' own: the collector's is not in it. */
final class Meter {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final Path STATUS = Path.of("/proc/self/status");
  private static final long TICK_NANOS = 10_000_000;
  private static final ThreadLocal<Long> SYSTEM_SO_FAR = ThreadLocal.withInitial(() -> 0L);

  private long firstStart = Long.MAX_VALUE;
  private long lastEnd = Long.MIN_VALUE;
  private long wall;
  private long user;
  private long system;

  /** Times calls, after an eighth as many untimed ones to refill the caches. */
  static Meter repeat(long iterations, Case.Call call)
      throws GeneralSecurityException, IOException {
    calls(iterations / 8, call);
    Meter meter = new Meter();
    meter.time(iterations, call);
    return meter;
  }

  static void calls(long count, Case.Call call) throws GeneralSecurityException, IOException {
    for (long i = 0; i < count; i++) {
      call.run();
    }
  }

  /** Threads that ran side by side: from the first one's start to the last one's end. */
  static Meter sideBySide(List<Meter> threads) {
    Meter all = new Meter();
    for (Meter thread : threads) {
      all.firstStart = Math.min(all.firstStart, thread.firstStart);
      all.lastEnd = Math.max(all.lastEnd, thread.lastEnd);
      all.user += thread.user;
      all.system += thread.system;
    }
    all.wall = all.lastEnd - all.firstStart;
    return all;
  }

  void time(long iterations, Case.Call call) throws GeneralSecurityException, IOException {
    final long systemBefore = systemTime();
    final long cpuBefore = THREADS.getCurrentThreadCpuTime();
    long start = System.nanoTime();
    calls(iterations, call);
    lastEnd = System.nanoTime();
    long cpu = THREADS.getCurrentThreadCpuTime() - cpuBefore;
    long inKernel = Math.min(cpu, systemTime() - systemBefore);
    firstStart = Math.min(firstStart, start);
    wall += lastEnd - start;
    user += cpu - inKernel;
    system += inKernel;
  }

  /**
   * Java knows a thread's total time exactly, and its user time only in whole ticks. Their
   * difference would rise and fall by a tick, so this is its lower bound, which only rises.
   */
  private static long systemTime() {
    long bound =
        THREADS.getCurrentThreadCpuTime() - THREADS.getCurrentThreadUserTime() - TICK_NANOS;
    SYSTEM_SO_FAR.set(Math.max(SYSTEM_SO_FAR.get(), bound));
    return SYSTEM_SO_FAR.get();
  }

  /** The process's peak on Linux. Elsewhere Java knows only the peaks of its own memory pools. */
  private static long peakBytes() throws IOException {
    for (String line : Files.exists(STATUS) ? Files.readAllLines(STATUS) : List.<String>of()) {
      if (line.startsWith("VmHWM:")) {
        return Long.parseLong(line.replaceAll("\\D", "")) * 1024;
      }
    }
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .mapToLong(pool -> pool.getPeakUsage().getUsed())
        .sum();
  }

  Line toLine() throws IOException {
    return new Line("sample")
        .with("wall-ns", wall)
        .with("user-ns", user)
        .with("system-ns", system)
        .with("peak-bytes", peakBytes());
  }
}
