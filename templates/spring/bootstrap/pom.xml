<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>com.example.shop</groupId>
    <artifactId>shop</artifactId>
    <version>1.0.0</version>
  </parent>
  <artifactId>bootstrap</artifactId>

  <dependencies>
    <dependency>
      <groupId>com.example.shop</groupId>
      <artifactId>adapter-persistence</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.example.shop</groupId>
      <artifactId>adapter-messaging</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.1</version>
        <executions>
          <execution>
            <id>outbox-conformance</id>
            <phase>process-test-resources</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <executable>sh</executable>
              <commandlineArgs>../outbox-conformance.sh "${maven.home}" "${project.build.testOutputDirectory}"</commandlineArgs>
              <skip>${maven.test.skip}</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
