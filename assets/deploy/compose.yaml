# docker compose -f assets/deploy/compose.yaml up --build
name: aquarium
services:
  aquarium:
    build:
      context: ../..
      dockerfile: assets/deploy/Dockerfile
    command: ["--max-sessions", "8", "--idle-timeout", "1h"]
    ports:
      - "127.0.0.1:8080:8080"
    environment:
      # Each is made at the first start, and kept in /data/state/aquarium, unless it is set here.
      # Apps can read both places, so give the viewer's as sha256:DIGEST.
      AQUARIUM_TOKEN: ${AQUARIUM_TOKEN:-}
      AQUARIUM_VIEWER_TOKEN: ${AQUARIUM_VIEWER_TOKEN:-}
    volumes:
      - profiles:/data
      - work:/work
    read_only: true
    tmpfs:
      - /tmp:mode=1777
    # Browsers need more than the usual 64 MB.
    shm_size: 1gb
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
volumes:
  profiles:
  work:
