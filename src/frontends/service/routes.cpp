#include "src/frontends/service/routes.hpp"

#include "src/remote/net/server/exchange.hpp"

namespace placement::service {
namespace {

using frontend::Reply;

frontend::CallOptions OptionsOf(const Call& call, bool batch) {
  const Query& query = call.query;
  return {.batch = batch,
          .decide = {.explain = query.Flag("explain"),
                     .top = query.Count("top").value_or(0),
                     .preempt = query.Flag("preempt"),
                     .reserve_partial = query.Flag("reservePartial"),
                     .deadline = call.deadline,
                     .strict = query.Flag("strict"),
                     .fixes = query.Flag("fixes")},
          .independent = query.Flag("independent"),
          .gang = query.Flag("gang"),
          .idempotency_key = std::string(call.idempotency_key),
          .together = query.Flag("together")};
}

frontend::ReservationRef RequestIn(const std::string& body) {
  Result<frontend::ReservationRef> request = frontend::ReadReservationRef(body);
  if (!request.ok()) throw net::HttpError(400, request.status().ToString());
  return *std::move(request);
}

Reply Describe(Call& call) { return call.session.DescribeFleet(); }

Reply Apply(Call& call) {
  return call.session.Apply(std::move(call.body), call.query.Text("cluster").value_or(""));
}

Reply Delete(Call& call) {
  return call.session.Delete(std::move(call.body), call.query.Text("cluster").value_or(""));
}

Reply Replace(Call& call) {
  return call.session.Replace(std::move(call.body), call.query.Text("cluster").value_or(""),
                              call.query.Text("kind").value_or(""));
}

template <bool kBatch>
Reply Decide(Call& call) {
  return call.session.Decide(std::move(call.body), OptionsOf(call, kBatch));
}

template <bool kBatch>
Reply Reserve(Call& call) {
  return call.session.Reserve(std::move(call.body), OptionsOf(call, kBatch));
}

Reply Find(Call& call) {
  const ObjectRef request{.kind = call.query.Text("kind").value_or(""),
                          .namespace_name = call.query.Text("namespace").value_or(""),
                          .name = call.query.Text("name").value_or("")};
  if (request.kind.empty() || request.name.empty())
    throw net::HttpError(400, "name the request, as in ?kind=Deployment&namespace=shop&name=web");
  return call.session.Find({request, call.query.Text("reservationId").value_or("")});
}

Reply Confirm(Call& call) { return call.session.Confirm(RequestIn(call.body)); }

Reply Release(Call& call) { return call.session.Release(RequestIn(call.body)); }

Reply Allow(Call& call) {
  return call.session.Allow(RequestIn(call.body), call.query.Text("plugin").value_or(""));
}

Reply Reject(Call& call) {
  return call.session.Reject(RequestIn(call.body), call.query.Text("message").value_or(""));
}

Reply Rebuild(Call& call) { return call.session.Rebuild(); }

Reply ListReservations(Call& call) { return call.session.ListReservations(); }

Reply ListWaiting(Call& call) { return call.session.ListWaiting(); }

Reply CountCapacity(Call& call) {
  return call.session.CountCapacity(std::move(call.body), OptionsOf(call, true));
}

Reply PlanNodes(Call& call) {
  const Query& query = call.query;
  return call.session.Rightsize({query.Text("survive").value_or(""), query.All("local"),
                                 query.Count("maxMoves"), call.deadline});
}

Reply AskWhatIf(Call& call) {
  const Query& query = call.query;
  const frontend::WhatIfCall what{.lose = query.All("lose"),
                                  .each = query.Text("each").value_or(""),
                                  .rebalance = query.Flag("rebalance"),
                                  .max_moves = query.Count("maxMoves"),
                                  .compare_profile = query.Text("compareProfile").value_or(""),
                                  .deadline = call.deadline,
                                  .strict = query.Flag("strict"),
                                  .lose_nodes = query.All("loseNodes"),
                                  .each_nodes = query.Text("eachNodes").value_or(""),
                                  .local = query.All("local"),
                                  .fixes = query.Flag("fixes")};
  if (what.max_moves && !what.rebalance) throw net::HttpError(400, "maxMoves: it needs rebalance");
  return call.session.WhatIf(std::move(call.body), what);
}

}  // namespace

std::span<const Route> Routes() {
  static const std::vector<Route> kRoutes = {
      {"POST",
       "/v1/decide",
       {"explain", "top", "preempt", "strict", "fixes", "timeoutSeconds"},
       Decide<false>},
      {"POST",
       "/v1/decide/batch",
       {"explain", "top", "preempt", "reservePartial", "independent", "together", "strict", "fixes",
        "timeoutSeconds"},
       Decide<true>},
      {"POST",
       "/v1/reserve",
       {"explain", "top", "preempt", "reservePartial", "strict", "timeoutSeconds"},
       Reserve<false>},
      {"POST",
       "/v1/reserve/batch",
       {"explain", "top", "preempt", "reservePartial", "gang", "strict", "timeoutSeconds"},
       Reserve<true>},
      {"GET", "/v1/reservation", {"kind", "namespace", "name", "reservationId"}, Find},
      {"GET", "/v1/reservations", {}, ListReservations},
      {"POST", "/v1/confirm", {}, Confirm},
      {"POST", "/v1/release", {}, Release},
      {"POST", "/v1/allow", {"plugin"}, Allow},
      {"POST", "/v1/reject", {"message"}, Reject},
      {"POST", "/v1/rebuild", {}, Rebuild},
      {"GET", "/v1/waiting", {}, ListWaiting},
      {"GET", "/v1/fleet", {}, Describe},
      {"POST", "/v1/fleet/apply", {"cluster"}, Apply},
      {"POST", "/v1/fleet/delete", {"cluster"}, Delete},
      {"POST", "/v1/fleet/replace", {"cluster", "kind"}, Replace},
      {"POST", "/v1/capacity", {"together", "timeoutSeconds"}, CountCapacity, true},
      {"GET", "/v1/rightsize", {"survive", "local", "maxMoves", "timeoutSeconds"}, PlanNodes, true},
      {"POST",
       "/v1/whatif",
       {"lose", "loseNodes", "each", "eachNodes", "local", "rebalance", "maxMoves",
        "compareProfile", "strict", "fixes", "timeoutSeconds"},
       AskWhatIf,
       true},
  };
  return kRoutes;
}

bool IsHeavy(const Route& route, const Query& query) {
  constexpr int kFewAlternatives = 100;
  return route.heavy || query.Flag("explain") || query.Flag("fixes") || query.Flag("together") ||
         query.Count("top") > kFewAlternatives;
}

}  // namespace placement::service
