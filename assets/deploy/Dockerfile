# Build it from the repository's root: docker build -f assets/deploy/Dockerfile -t aquarium .
FROM rust:1-bookworm AS build
WORKDIR /src
COPY . .
RUN ./dev package

FROM debian:bookworm-slim
# The apps that agents may open.
ARG APPS="foot mousepad firefox-esr"
COPY --from=build /src/target/package/*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/*.deb tini curl ca-certificates novnc xwayland \
        fonts-dejavu-core adwaita-icon-theme librsvg2-common $APPS \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home aquarium \
    && install -d -o aquarium -g aquarium -m 700 /data /work
# Profiles, the tokens and the audit log go in /data. Apps start in /work.
ENV HOME=/home/aquarium XDG_DATA_HOME=/data/share XDG_STATE_HOME=/data/state LANG=C.UTF-8
USER 10001:10001
WORKDIR /work
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s CMD ["curl", "-fsS", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["tini", "--", "aquarium", "serve", "--listen", "0.0.0.0:8080"]
