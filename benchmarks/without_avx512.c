// Preloaded into a process, this hides AVX-512, AMX and VNNI from it, so that runtimes without a
// switch of their own can be timed as on a CPU that has only AVX2. Linux makes `cpuid` trap, on
// CPUs with the flag cpuid_fault, and the handler answers in its place.
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static long AllowCpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void Answer(int number, siginfo_t* info, void* context) {
  (void)info;
  static const unsigned char kCpuid[] = {0x0f, 0xa2};
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (memcmp((const void*)registers[REG_RIP], kCpuid, sizeof kCpuid) != 0) {
    (void)signal(number, SIG_DFL);  // A real fault, which now happens again.
    return;
  }
  const unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX];
  unsigned a, b, c, d;
  AllowCpuid(1);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  AllowCpuid(0);
  if (leaf == 7 && subleaf == 0) {
    b &=
        ~(bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
    c &= ~(bit_AVX512VBMI | bit_AVX512VBMI2 | bit_AVX512VNNI | bit_AVX512BITALG |
           bit_AVX512VPOPCNTDQ);
    d &= ~(bit_AVX512FP16 | bit_AMXBF16 | bit_AMXTILE | bit_AMXINT8);
  }
  if (leaf == 7 && subleaf == 1) a &= ~(bit_AVXVNNI | bit_AVX512BF16);
  registers[REG_RAX] = a;
  registers[REG_RBX] = b;
  registers[REG_RCX] = c;
  registers[REG_RDX] = d;
  registers[REG_RIP] += sizeof kCpuid;
}

__attribute__((constructor)) static void Hide(void) {
  const struct sigaction action = {.sa_sigaction = Answer, .sa_flags = SA_SIGINFO};
  if (sigaction(SIGSEGV, &action, NULL) == 0 && AllowCpuid(0) == 0) return;
  perror("this CPU cannot hide AVX-512");
  exit(1);
}
