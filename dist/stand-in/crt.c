/* Start-up code for Windows builds made without Microsoft's SDK: what Rust's std needs of libcmt. */

typedef void (*callback)(void);

__declspec(dllimport) __declspec(noreturn) void ExitProcess(unsigned);
int main(int, char **);

/* The linker sorts sections by name, so each pair brackets what std puts between them. */
#define SECTION(name) __attribute__((section(name), used))
SECTION(".CRT$XCA") static const callback first_initializer = 0;
SECTION(".CRT$XCZ") static const callback last_initializer = 0;
SECTION(".CRT$XLA") static const callback first_tls_callback = 0;
SECTION(".CRT$XLZ") static const callback last_tls_callback = 0;
SECTION(".tls") char _tls_start = 0;
SECTION(".tls$ZZZ") char _tls_end = 0;

unsigned _tls_index;
int _fltused;
/* Only its address is used. */
const void *type_info_vtable __asm__("??_7type_info@@6B@") = 0;

SECTION(".rdata$T") const struct {
    void *start, *end, *index;
    const void *callbacks;
    unsigned zero_fill, flags;
} _tls_used = {&_tls_start, &_tls_end, &_tls_index, &first_tls_callback + 1, 0, 0};

void mainCRTStartup(void) {
    for (const callback *volatile next = &first_initializer; next < &last_initializer; next++)
        if (*next) (*next)();
    /* std reads the arguments from GetCommandLineW. */
    ExitProcess(main(0, 0));
}
