#include "placement/main.hpp"

#include "plugins.hpp"

int main(int argc, char** argv) {
  placement::Registry registry = placement::BuiltInPlugins();
  RegisterResidency(registry);
  RegisterCarbon(registry);
  registry.exported_annotations = {"example.com/"};
  return placement::Main(argc, argv, registry);
}
