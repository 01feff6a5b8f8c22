# Every sample runs under CTest, and its output must match a pattern.
function(add_sample name pattern)
  add_test(NAME "sample: ${name}" COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("sample: ${name}" PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}")
endfunction()

function(add_place_sample name pattern)
  add_sample("${name}" "${pattern}" placement_cli place --fleet fleet ${ARGN})
endfunction()

function(add_program_sample name pattern)
  add_executable(sample_${name} ${name}.cpp)
  target_link_libraries(sample_${name} PRIVATE placement::placement)
  add_sample(${name}.cpp "${pattern}" sample_${name})
endfunction()

add_place_sample("Karmada policies"
  "front +eu-west +4 .*batch \\(spot\\) +us-west +8 .*Placed 3 of 3" -f karmada)
add_place_sample("the karmada profile" "Placed 3 of 3" -f karmada --profile karmada)

add_place_sample(web.json "eu-west +4 .*us-east +3 .*ap-south +2 .*eu-north +1 "
  -f requests/web.json)
add_place_sample(training.json "us-east +3 +0 +nodes +us-gpu x3" -f requests/training.json)
add_place_sample(scale-up.json "eu-north +6 +100 " -f requests/scale-up.json)

add_place_sample(bin-packing.yaml "eu-1 x4.*us-1 x3" -f karmada --config config/bin-packing.yaml)
add_place_sample(cheapest-first.yaml "front +eu-north +2 +200 "
  -f karmada --config config/cheapest-first.yaml)
add_place_sample(gpu-packing.yaml "us-gpu x3.*GpuPacking"
  -f requests/training.json --config config/gpu-packing.yaml --explain)
add_place_sample(prefer-arm.yaml "eu-4 x2, eu-2 x2.*eu-1, eu-3"
  -f karmada --config config/prefer-arm.yaml)

add_sample(burst
  "cloud-b +20 .*add 3 nodes to standard .*Placed 2 of 2 requests, with 4 nodes to add at 3.50 an hour"
  placement_cli place --fleet burst/fleet -f burst/requests.yaml)

add_program_sample(embed "east/east-1: 2\neast/east-2: 1\nwest/west-1: 2")
add_program_sample(plugin "3 replicas: lab-2 x1 lab-3 x2\n4 replicas: [^\n]*Licences")
add_program_sample(permit
  "search: waiting\npreview: failed.*shop: bound\nsearch: failed: not before.*preview: bound")

add_subdirectory(custom)
add_sample(custom "paris +9 +90 .*frankfurt +3 +30 .*Placed 1 of 1"
  green-placement place --fleet custom/fleet.yaml -f custom/shop.yaml --config custom/config.yaml)

# It needs an API server, so tests/live runs it.
add_executable(sample_watch watch.cpp)
target_link_libraries(sample_watch PRIVATE placement::kube)

add_executable(sample_embed_c embed.c)
set_target_properties(sample_embed_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(sample_embed_c PRIVATE placement::c)
add_sample(embed.c "reserve: .*east-1.*east-2.*Reserved.*confirm: .*Confirmed" sample_embed_c)

function(add_outage_sample name pattern)
  add_sample("outage, ${name}" "${pattern}" placement_cli whatif --fleet outage/fleet ${ARGN})
endfunction()

add_outage_sample("the headroom check" "cannot do without 2 of 3 regions: eu, us" --each region)
add_outage_sample("losing us" "checkout-deployment +0 .*ranker-deployment +2 .*short of 2 replicas"
  --lose region=us)
add_outage_sample("a wider policy" "2 from us-east to ap-east.*1 would not fit"
  --lose region=us -f outage/checkout.yaml)
add_outage_sample("Karmada's answer" "adds 2 replicas to eu-north, which has room for 0"
  --lose region=us --compare-profile karmada)
add_outage_sample(rebalancing "reports \\(primary\\) +6 from eu-west.*10 replicas moved"
  --rebalance --max-moves 10)

if(PLACEMENT_BUILD_SERVICE)
  add_sample(serve/tour.sh "Scheduled.*Reserved.*Confirmed.*\"released\":true.*has drained"
    ${CMAKE_CURRENT_SOURCE_DIR}/serve/tour.sh $<TARGET_FILE:placement_cli>)
endif()
