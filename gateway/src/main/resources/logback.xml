<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{"yyyy-MM-dd'T'HH:mm:ss.SSSX", UTC} %-5level %msg%n</pattern>
    </encoder>
  </appender>
  <!-- The gateway says in its own words what these would repeat many times a second. -->
  <logger name="com.zaxxer.hikari" level="ERROR"/>
  <logger name="org.apache.kafka" level="${TURNGATE_KAFKA_LOG_LEVEL:-OFF}"/>
  <!-- These would log what MCP clients send. Each client is told of its own mistakes. -->
  <logger name="io.modelcontextprotocol" level="OFF"/>
  <logger name="com.networknt" level="OFF"/>
  <!-- Where ISA-L cannot be loaded, the JDK's deflater does its work. -->
  <logger name="com.intel.gkl" level="ERROR"/>
  <root level="${TURNGATE_LOG_LEVEL:-INFO}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
