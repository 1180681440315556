<?xml version="1.0" encoding="UTF-8"?>
<!-- The source plugin knows of one source root, and the recorder has two. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>sources</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>src/main/java</directory>
      <outputDirectory/>
    </fileSet>
    <fileSet>
      <directory>src/main/java22</directory>
      <outputDirectory/>
    </fileSet>
  </fileSets>
</assembly>
