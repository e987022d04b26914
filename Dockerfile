FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY migrations migrations
COPY service service
RUN python -m venv /opt/deciban \
    && /opt/deciban/bin/pip install --no-cache-dir --only-binary :all: --constraint constraints.txt .

FROM python:3.13-slim
# The client programs are for `deciban backup` and `deciban restore`.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 deciban \
    && install -d -o deciban -m 700 /data
COPY --from=build /opt/deciban /opt/deciban
ENV PATH=/opt/deciban/bin:$PATH DECIBAN_DATA_DIR=/data
USER deciban
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=15s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
CMD ["deciban", "serve", "--bind", "0.0.0.0:8000"]
