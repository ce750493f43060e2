// Loads a plugin, runs it and closes it, and fails unless the loader has then let go of it.
#include <dlfcn.h>
#include <stdio.h>

static int fail(const char* reason) {
  fprintf(stderr, "%s\n", reason);
  return 1;
}

int main(int argc, char** argv) {
  if (argc != 2) return fail("usage: plugin_host PLUGIN");
  void* plugin = dlopen(argv[1], RTLD_NOW);
  if (!plugin) return fail(dlerror());
  int (*run_plugin)(void) = (int (*)(void))dlsym(plugin, "run_plugin");
  if (!run_plugin || run_plugin() != 0) return fail("the plugin does not work");
  dlclose(plugin);
  if (dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD)) return fail("the plugin is still loaded");
  return 0;
}
