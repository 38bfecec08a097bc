<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.turngate</groupId>
    <artifactId>turngate-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>turngate-lab</artifactId>
  <description>Benchmarks, the fault test and the fuzz targets. None of this ships.</description>

  <dependencies>
    <dependency>
      <groupId>dev.turngate</groupId>
      <artifactId>turngate</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- For the scratch Kafka and PostgreSQL servers, and the helpers that read spans. -->
    <dependency>
      <groupId>dev.turngate</groupId>
      <artifactId>turngate</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java-util</artifactId>
      <version>${protobuf.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>1.37</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- For scripts/jmh. -->
    <profile>
      <id>jmh</id>
      <properties>
        <maven.compiler.proc>full</maven.compiler.proc>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.openjdk.jmh</groupId>
          <artifactId>jmh-generator-annprocess</artifactId>
          <version>1.37</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
    <!-- For scripts/fuzz. -->
    <profile>
      <id>fuzz</id>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
