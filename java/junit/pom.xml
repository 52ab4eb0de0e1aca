<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>outbox-conformance</groupId>
    <artifactId>outbox-conformance-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>outbox-conformance-junit</artifactId>

  <dependencies>
    <dependency>
      <groupId>com.grack</groupId>
      <artifactId>nanojson</artifactId>
      <version>1.10</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <version>5.12.2</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
