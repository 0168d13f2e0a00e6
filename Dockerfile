FROM rust:1.95-slim-bookworm AS build
# Only `--small` needs it.
RUN rustup component add rust-src
WORKDIR /source
COPY . .
# `--small` leaves the knowledge index out.
ARG VARIANT=""
# For `hdf --version`, since .git is not copied.
ARG HDF_COMMIT=""
RUN binary=$(container/build ${VARIANT:+"$VARIANT"}) \
    && install -D --mode=755 "$binary" /image/hdf \
    && install -D --mode=644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
    && install -D --mode=644 --target-directory=/image/licenses LICENSE NOTICE \
    && mkdir -p /volumes/scans /volumes/data

FROM scratch
LABEL org.opencontainers.image.title="hdf-mcp" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build --chown=0:0 /image/ /
# A new named volume takes its owner from these folders.
COPY --from=build --chown=10001:10001 /volumes/ /
ENV HDF_MCP_ROOT=/scans \
    HDF_KB_DIR=/data \
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
    MCP_BIND_ADDR=0.0.0.0:8789
USER 10001:10001
WORKDIR /scans
VOLUME ["/scans", "/data"]
EXPOSE 8789
ENTRYPOINT ["/hdf"]
CMD ["mcp"]
