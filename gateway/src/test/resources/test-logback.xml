<!-- Tests cause errors on purpose. The gateway's log goes to a file, so that the build shows only real failures. -->
<configuration>
  <appender name="file" class="ch.qos.logback.core.FileAppender">
    <file>target/gateway-test.log</file>
    <encoder>
      <pattern>%d{"HH:mm:ss.SSS"} %-5level [%thread] %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="org.apache.kafka" level="OFF"/>
  <root level="INFO">
    <appender-ref ref="file"/>
  </root>
</configuration>
