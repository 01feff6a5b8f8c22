# From the root of the repository:
#   docker build -f samples/controller/Dockerfile -t placement:0.1.0 .
FROM debian:12-slim AS build
WORKDIR /source
COPY scripts/setup scripts/
RUN scripts/setup build
COPY . .
RUN cmake -S . -B /build -G Ninja -DPLACEMENT_BUILD_TESTS=OFF -DPLACEMENT_BUILD_BENCH=OFF \
 && cmake --build /build --target placement_cli \
 && strip /build/placement

FROM debian:12-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates libcurl4 libfmt9 libmimalloc2.0 \
      liblua5.1-0 libprometheus-cpp-core1.0 libre2-9 libsimdjson14 libspdlog1.10 libssl3 libtbb12 \
      libgrpc++1.51 libyaml-0-2 \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /build/placement /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["placement"]
CMD ["controller"]
