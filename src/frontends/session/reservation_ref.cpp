#include "src/frontends/session/reservation_ref.hpp"

#include "placement/document.hpp"

namespace placement::frontend {

Result<ReservationRef> ReadReservationRef(std::string_view decision) try {
  io::JsonParser parser;
  const io::Value root = parser.Parse(decision, 1).Strict();
  const io::Value request = root["request"].Required();
  request.CheckFields({"kind", "namespace", "name"});
  ReservationRef ref;
  ref.request.kind = request["kind"].Required().String();
  ref.request.namespace_name = request["namespace"].String();
  ref.request.name = request["name"].Required().String();
  ref.id = root["reservationId"].String();
  // A decision that failed reserved nothing, and must not stand for one that did.
  if (ref.id.empty() && root["phase"].Text() == "Failed") ref.id = "none";
  return ref;
} catch (const io::InputError& error) {
  return Status::Invalid("", error.status().ToString() +
                                 R"(; send a decision, or {"request": {"kind": "Deployment", )"
                                 R"("namespace": "shop", "name": "web"}})");
}

}  // namespace placement::frontend
