package cipherlab;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;

/** A prepared case of any workload. */
interface Case {
  /** The optimising compiler takes a method after 15,000 calls. */
  int WARM_UP_CALLS = 20_000;

  /** A call slow enough to reach this limit spends it in loops, which are compiled sooner. */
  long WARM_UP_NANOS = 1_000_000_000;

  /** Some work that may fail. */
  interface Call {
    void run() throws GeneralSecurityException, IOException;
  }

  String kernel();

  /** Does the work once from the start, and hashes what it puts out. */
  void check(MessageDigest output) throws GeneralSecurityException, IOException;

  /** Has the JIT compile the case's code. Until then, AES does not use the CPU's instructions. */
  void warmUp() throws GeneralSecurityException, IOException;

  Meter run(long iterations) throws GeneralSecurityException, IOException;

  /** Repeats a short call until it is compiled. */
  static void settle(Call call) throws GeneralSecurityException, IOException {
    long start = System.nanoTime();
    for (int i = 0; i < WARM_UP_CALLS && System.nanoTime() - start < WARM_UP_NANOS; i++) {
      call.run();
    }
  }
}
