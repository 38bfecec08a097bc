package dev.turngate;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Foundations, then the stages in the order that data flows, then what wires them. */
  private static final List<String> PACKAGES =
      List.of(
          "proto",
          "settings",
          "otlp",
          "journal",
          "kafka",
          "http",
          "access",
          "price",
          "dialect",
          "content",
          "agentlogs",
          "score",
          "process",
          "receive",
          "follow",
          "turn",
          "privacy",
          "normalize",
          "route",
          "assemble",
          "export",
          "exporters",
          "archive",
          "search",
          "store",
          "api",
          "mcp",
          "config",
          "gateway",
          "load",
          "cli");

  @Test
  void packages_importOnlyThoseBeforeThem() {
    var classes =
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.turngate");
    assertThat(classes).isNotEmpty();
    for (JavaClass origin : classes) {
      assertThat(rank(origin)).as(origin.getName()).isNotNegative();
      for (Dependency dependency : origin.getDirectDependenciesFromSelf()) {
        assertThat(rank(dependency.getTargetClass()))
            .as(dependency.getDescription())
            .isLessThanOrEqualTo(rank(origin));
      }
    }
  }

  private static int rank(JavaClass type) {
    return PACKAGES.indexOf(type.getPackageName().replace("dev.turngate.", ""));
  }
}
