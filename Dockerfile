# Any base will do that has `useradd`, and `python3` at 3.11 or later with `venv`.
ARG BASE=python:3.11-slim

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/moothall \
    && /opt/moothall/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

FROM ${BASE}
COPY --from=build /opt/moothall /opt/moothall
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/moothall moothall \
    && install --directory --owner moothall --group moothall --mode 700 /var/lib/moothall
ENV PATH=/opt/moothall/bin:$PATH
ENV MOOTHALL_HOME=/var/lib/moothall
# A published port does not reach loopback. The server refuses this address until a key exists.
ENV MOOTHALL_HOST=0.0.0.0
ENV MOOTHALL_PORT=8880
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /var/lib/moothall
VOLUME /var/lib/moothall
EXPOSE 8880
# A slim base has no curl, and urllib would go through any proxy that is set for the providers.
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python3", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['MOOTHALL_PORT']), timeout=8); c.request('GET', '/readyz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["moothall"]
CMD ["serve"]
