// fxc.exe FILE ENTRY_POINT PROFILE release|debug
// Calls D3DCompile as `compile_fxc` in wgpu-hal does. It prints the processor's seconds, or else the errors.

#include <d3dcompiler.h>
#include <stdio.h>

static char source[1 << 22];

int main(int count, char **arguments) {
    FILE *file = count == 5 ? fopen(arguments[1], "rb") : NULL;
    if (!file) {
        puts("usage: fxc.exe FILE ENTRY_POINT PROFILE release|debug");
        return 2;
    }
    size_t size = fread(source, 1, sizeof source, file);
    UINT flags = D3DCOMPILE_ENABLE_STRICTNESS;
    if (strcmp(arguments[4], "debug") == 0) {
        flags |= D3DCOMPILE_DEBUG | D3DCOMPILE_SKIP_OPTIMIZATION;
    }
    ID3DBlob *code = NULL, *errors = NULL;
    if (FAILED(D3DCompile(source, size, "shader", NULL, NULL, arguments[2], arguments[3], flags, 0, &code, &errors))) {
        puts(errors ? errors->lpVtbl->GetBufferPointer(errors) : "D3DCompile failed without a message");
        return 1;
    }
    FILETIME created, ended, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
    printf("%f\n", (user.dwHighDateTime * 4294967296.0 + user.dwLowDateTime) * 1e-7);
    return 0;
}
