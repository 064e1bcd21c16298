/* Loads the library argv[1] with all its imports, and looks for the symbol argv[2]. */
#include <stdio.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

int main(int argc, char **argv) {
    if (argc != 3) return 2;
#ifdef _WIN32
    HMODULE library = LoadLibraryA(argv[1]);
    if (library && GetProcAddress(library, argv[2]) && FreeLibrary(library)) return 0;
    fprintf(stderr, "Windows error %lu\n", GetLastError());
#else
    void *library = dlopen(argv[1], RTLD_NOW);
    if (library && dlsym(library, argv[2]) && !dlclose(library)) return 0;
    fprintf(stderr, "%s\n", dlerror());
#endif
    return 1;
}
