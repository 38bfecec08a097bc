package dev.turngate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.http.Endpoint;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.io.InputStream;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/**
 * The dashboard's files and the OpenAPI file, from the jar. They hold no data, so they need no key.
 */
public final class Pages implements Endpoint {
  private static final Pattern PATHS =
      Pattern.compile("/|/openapi\\.yaml|/dashboard(/[\\w-]+)+\\.(js|css|svg)");

  private static final Map<String, String> TYPES =
      Map.of(
          "html",
          "text/html; charset=utf-8",
          "js",
          "text/javascript; charset=utf-8",
          "css",
          "text/css; charset=utf-8",
          "svg",
          "image/svg+xml",
          "yaml",
          "application/yaml");

  /**
   * The page's one inline script. It adds the slash that relative links need under a proxy's
   * prefix.
   */
  private static final String ADD_SLASH =
      "if (!location.pathname.endsWith('/')) location.replace(location.origin + location.pathname + '/' + location.search + location.hash);";

  /** Nothing else runs inline, nothing comes from elsewhere, and no string ever becomes markup. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self' 'sha256-"
          + Base64.getEncoder().encodeToString(Slice.of(ADD_SLASH).sha256().copy())
          + "'; style-src 'self'; connect-src 'self'; img-src 'self' data:;"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

  private static final String PREACT =
      "/META-INF/resources/_static/htm/3.1.1/preact/standalone.module.js";

  public static boolean serves(String path) {
    return PATHS.matcher(path).matches();
  }

  @Override
  public void admit(Request request) {
    request.require("GET");
  }

  @Override
  public CompletableFuture<Response> serve(Request request) throws IOException {
    String resource =
        switch (request.path()) {
          case "/" -> "/dashboard/index.html";
          case "/dashboard/preact.js" -> PREACT;
          default -> request.path();
        };
    try (InputStream in = Pages.class.getResourceAsStream(resource)) {
      if (in == null) {
        throw new Refusal(Refusal.Reason.NOT_FOUND, "no such file");
      }
      String type =
          Objects.requireNonNull(TYPES.get(resource.substring(resource.lastIndexOf('.') + 1)));
      byte[] file = in.readAllBytes();
      if (request.path().equals("/")) {
        file =
            new String(file, UTF_8)
                .replace("<script></script>", "<script>" + ADD_SLASH + "</script>")
                .getBytes(UTF_8);
      }
      return CompletableFuture.completedFuture(
          Response.of(200, type, file)
              .with("content-security-policy", POLICY)
              .with("referrer-policy", "no-referrer")
              .with("cache-control", "no-cache"));
    }
  }
}
