# From the repository's root: docker build -f deploy/Dockerfile -t testplan .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=1 go build -trimpath -ldflags='-s -w' -o /out/testplan ./cmd/testplan \
 && deploy/licenses.sh > /out/LICENSES.txt

FROM debian:bookworm-slim
# tini reaps the helper processes that git leaves behind when a fetch is cut short.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates git tini \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o 65532 -g 65532 -m 700 /data
COPY --from=build /out/testplan /usr/local/bin/testplan
COPY --from=build /src/LICENSE /src/THIRD_PARTY_NOTICES.md /out/LICENSES.txt /usr/share/doc/testplan/
USER 65532:65532
ENV TESTPLAN_DATA_DIR=/data TESTPLAN_LISTEN=:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tini", "--", "testplan"]
CMD ["serve"]
