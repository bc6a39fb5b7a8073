// Mends three faults of Wine 8. It is built as bcryptprimitives.dll, which every Rust program loads.

#include <windows.h>

BOOLEAN NTAPI SystemFunction036(void *buffer, ULONG length);

// Rust's standard library imports this function, which Wine 8 lacks.
__declspec(dllexport) BOOL ProcessPrng(void *buffer, SIZE_T length) {
    return SystemFunction036(buffer, length);
}

// Wine keeps a list of its own exception handlers, whose entries are on the thread's stack.
struct entry {
    struct entry *next;
    void *handler;
};
#define END ((struct entry *)-1)

static BOOL is_code(void *address) {
    MEMORY_BASIC_INFORMATION memory;
    return VirtualQuery(address, &memory, sizeof memory) && memory.Type == MEM_IMAGE &&
           (memory.Protect & (PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY));
}

// When .NET catches an exception that crossed native code, as one from a static constructor does,
// an entry stays in that list after its function has gone. The thread's next exception would call
// whatever has overwritten it, so the list is cut at the first entry that is no longer valid.
static LONG NTAPI drop_stale_handlers(EXCEPTION_POINTERS *exception) {
    NT_TIB *thread = (NT_TIB *)NtCurrentTeb();
    char *lowest = (char *)exception->ContextRecord->Rsp;
    for (struct entry **link = (struct entry **)&thread->ExceptionList; *link != END; link = &(*link)->next) {
        char *at = (char *)*link;
        if (at < lowest || at + sizeof **link > (char *)thread->StackBase || !is_code((*link)->handler)) {
            *link = END;
            break;
        }
        lowest = at + sizeof **link;
    }
    return EXCEPTION_CONTINUE_SEARCH;
}

// To collect garbage, .NET interrupts each thread, but only if Windows says that the thread is not
// handling an exception. Wine doesn't say, so a script's endless loop would block the collector, and
// with it the watchdog that is to stop the loop.
static BOOL WINAPI get_thread_context(HANDLE thread, CONTEXT *context) {
    DWORD is_asked = context->ContextFlags & CONTEXT_EXCEPTION_REQUEST;
    BOOL succeeded = GetThreadContext(thread, context);
    if (succeeded && is_asked) context->ContextFlags |= CONTEXT_EXCEPTION_REPORTING;
    return succeeded;
}

// Once .NET has been loaded, points its import of GetThreadContext at the function above.
static void CALLBACK on_library_loaded(ULONG reason, void *library, void *unused) {
    char *base = (char *)GetModuleHandleA("coreclr.dll");
    if (!base) return;
    IMAGE_NT_HEADERS *headers = (IMAGE_NT_HEADERS *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    IMAGE_DATA_DIRECTORY table = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
    void **imports = (void **)(base + table.VirtualAddress);
    void *original = GetProcAddress(GetModuleHandleA("kernel32.dll"), "GetThreadContext");
    void *replacement = get_thread_context;
    for (void **import = imports; import < imports + table.Size / sizeof *import; import++) {
        DWORD protection;
        if (*import == original && VirtualProtect(import, sizeof *import, PAGE_READWRITE, &protection)) {
            *import = replacement;
            VirtualProtect(import, sizeof *import, protection, &protection);
        }
    }
}

NTSTATUS NTAPI LdrRegisterDllNotification(ULONG flags, void *callback, void *argument, void **cookie);

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved) {
    void *cookie;
    if (reason == DLL_PROCESS_ATTACH) {
        AddVectoredExceptionHandler(TRUE, drop_stale_handlers);
        ((__typeof__(LdrRegisterDllNotification) *)GetProcAddress(
            GetModuleHandleA("ntdll.dll"), "LdrRegisterDllNotification"))(0, on_library_loaded, NULL, &cookie);
    }
    return TRUE;
}
