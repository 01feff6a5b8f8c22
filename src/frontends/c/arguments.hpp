#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "src/frontends/session/session.hpp"

// What a C caller passes, made into what a Session takes. All of these throw io::InputError.
namespace placement::capi {

struct Bytes {
  const char* data = nullptr;
  std::size_t length = 0;

  // `name` is the parameter's, for the error if the pointer is null and the length is not 0.
  [[nodiscard]] std::string_view View(const char* name) const;
};

struct OpenOptions {
  frontend::SessionOptions session;
  std::vector<Input> fleet;
};

struct ReplaceOptions {
  std::string cluster;
  std::string kind;
};

OpenOptions ReadOpenOptions(Bytes options);
ReplaceOptions ReadReplaceOptions(Bytes options);
frontend::CallOptions ReadDecideOptions(Bytes options, const std::stop_token& stop, bool batch);
frontend::CallOptions ReadReserveOptions(Bytes options, const std::stop_token& stop, bool batch);
frontend::CallOptions ReadCapacityOptions(Bytes options, const std::stop_token& stop);
frontend::RightsizeCall ReadRightsizeOptions(Bytes options, const std::stop_token& stop);
frontend::WhatIfCall ReadWhatIfOptions(Bytes options, const std::stop_token& stop);
// For a call whose one option, `name`, is text.
std::string ReadTextOption(Bytes options, std::string_view name);
void CheckNoOptions(Bytes options);

frontend::ReservationRef ReadReservationRef(Bytes decision);

}  // namespace placement::capi
