<?xml version="1.0" encoding="UTF-8"?>
<!-- What mvn install:install-file reads from the jar. It has no parent and no dependency. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>${project.groupId}</groupId>
  <artifactId>${project.artifactId}</artifactId>
  <version>${project.version}</version>
  <description>${project.description}</description>
</project>
