#include "src/api/request_of.hpp"

#include "src/io/input_error.hpp"
#include "src/io/tree/json_parser.hpp"

namespace placement::api {

Result<ObjectRef> RequestOf(std::string_view decision) try {
  io::JsonParser parser;
  const io::Value request = parser.Parse(decision, 1).Strict()["request"].Required();
  request.CheckFields({"kind", "namespace", "name"});
  ObjectRef workload;
  workload.kind = request["kind"].Required().String();
  workload.namespace_name = request["namespace"].String();
  workload.name = request["name"].Required().String();
  return workload;
} catch (const io::InputError& error) {
  return Status::Invalid("", error.status().ToString() +
                                 R"(; send a decision, or {"request": {"kind": "Deployment", )"
                                 R"("namespace": "shop", "name": "web"}})");
}

}  // namespace placement::api
