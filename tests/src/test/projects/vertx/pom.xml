<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names the libraries of VertxLoad, whose Netty is not that of the other tests. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>benchmarks</groupId>
  <artifactId>vertx</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>io.vertx</groupId>
      <artifactId>vertx-core</artifactId>
      <version>5.2.3</version>
    </dependency>
  </dependencies>
</project>
