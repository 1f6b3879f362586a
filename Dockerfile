FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml requirements-dev.txt README.md ./
COPY app app
COPY migrations migrations
# The pins only constrain versions: nothing for development is installed.
RUN python -m venv /opt/ledger \
    && /opt/ledger/bin/pip install --no-cache-dir --constraint requirements-dev.txt .

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home ledger \
    && install --directory --owner ledger --mode 700 /data
COPY --from=build /opt/ledger /opt/ledger
ENV PATH=/opt/ledger/bin:$PATH LEDGER_DATA_DIR=/data
USER ledger
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
CMD ["forecast-ledger", "serve", "--host", "0.0.0.0"]
