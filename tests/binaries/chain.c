/* Writes its registers and its stack from deep within a chain of calls, as a sample has them. */
typedef unsigned long word;

/* The program counter, the stack pointer, the frame pointer and the link register. */
word registers[4];
char *stack_top;
volatile word sink;

#ifdef __x86_64__
#define SAVE() __asm__ volatile("lea 0(%%rip), %0; mov %%rsp, %1; mov %%rbp, %2" : "=a"(registers[0]), "=d"(registers[1]), "=c"(registers[2]))
#define WRITE(from, size) __asm__ volatile("mov $1, %%eax; syscall" :: "D"(1), "S"(from), "d"(size) : "rax", "rcx", "r11", "memory")
#define START ".cfi_undefined rip; mov %rsp, stack_top(%rip); call outer; mov $60, %eax; xor %edi, %edi; syscall"
#else
#define SAVE() __asm__ volatile("adr %0, .; mov %1, sp; mov %2, x29; mov %3, x30" : "=r"(registers[0]), "=r"(registers[1]), "=r"(registers[2]), "=r"(registers[3]))
#define WRITE(from, size) __asm__ volatile("mov x0, 1; mov x1, %0; mov x2, %1; mov x8, 64; svc 0" :: "r"(from), "r"((word)(size)) : "x0", "x1", "x2", "x8", "memory")
#define START ".cfi_undefined x30; mov x0, sp; adr x1, stack_top; str x0, [x1]; bl outer; mov x0, 0; mov x8, 93; svc 0"
#endif

static inline __attribute__((always_inline)) void snapshot(void) {
    SAVE();
    WRITE(registers, sizeof registers);
    WRITE(registers[1], stack_top - (char *)registers[1]);
}

__attribute__((noinline)) void leaf(void) {
    snapshot();
}

/* Its frame has no fixed size, so only the frame pointer leads out of it. */
__attribute__((noipa)) void flexible(int size) {
    volatile char room[size];
    room[0] = 1;
    leaf();
    sink = room[0];
}

__attribute__((noipa)) void descend(int depth) {
    if (depth) descend(depth - 1);
    else flexible(40);
    sink++;
}

void outer(void) {
    descend(1);
    sink++;
}

__asm__(".text; .globl _start; .type _start, %function; _start: .cfi_startproc; " START "; .cfi_endproc; .size _start, . - _start");
