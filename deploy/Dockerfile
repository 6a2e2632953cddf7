# The edge agent, for amd64 and arm64. Build from the project's root:
#   docker build --file deploy/Dockerfile --tag brinell .

FROM python:3.11-slim AS build
COPY . /source
# Wheels only, so that neither architecture needs a compiler.
RUN python -m venv /opt/brinell \
    && /opt/brinell/bin/pip install --no-cache-dir --only-binary :all: /source

FROM python:3.11-slim
RUN install --directory --owner 10001 --group 10001 /var/lib/brinell \
    && useradd --uid 10001 --user-group --home-dir /var/lib/brinell --no-create-home brinell
COPY --from=build /opt/brinell /opt/brinell
ENV PATH=/opt/brinell/bin:$PATH \
    OPENBLAS_NUM_THREADS=1 \
    BRINELL_STATE_DIR=/var/lib/brinell \
    BRINELL_HTTP__HOST=0.0.0.0 \
    BRINELL_HTTP__PORT=9464
# A number, which Kubernetes needs to see that it is not root.
USER 10001:10001
VOLUME /var/lib/brinell
EXPOSE 9464
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.environ['BRINELL_HTTP__PORT'])); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["brinell"]
CMD ["run", "--config", "/etc/brinell/brinell.toml"]
