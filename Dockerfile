FROM maven:3-eclipse-temurin-21 AS build
WORKDIR /src
COPY .mvn .mvn
COPY pom.xml .
COPY gateway gateway
COPY dashboard/src dashboard/src
COPY docs/openapi.yaml docs/
RUN --mount=type=cache,target=/root/.m2 mvn --batch-mode --quiet --file gateway/pom.xml -Dmaven.test.skip=true package

FROM eclipse-temurin:21-jre
RUN useradd --system --uid 10001 --user-group turngate \
 && install --directory --owner turngate --group turngate --mode 700 /var/lib/turngate
COPY --from=build /src/gateway/target/turngate.jar /opt/turngate/
COPY --chmod=755 scripts/launch /usr/local/bin/turngate
COPY config/docker.yaml /etc/turngate/config.yaml
ENV TURNGATE_JAR=/opt/turngate/turngate.jar TURNGATE_CONFIG=/etc/turngate/config.yaml
RUN turngate --prepare
ENV JAVA_OPTS=-XX:MaxRAMPercentage=50
USER 10001:turngate
WORKDIR /var/lib/turngate
VOLUME /var/lib/turngate
EXPOSE 4317 4318
HEALTHCHECK --interval=15s --timeout=3s --start-period=30s \
  CMD ["bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/4318 && printf 'GET /healthz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -q ' 200 ' <&3"]
ENTRYPOINT ["turngate"]
CMD ["serve"]
