package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;

import java.math.BigDecimal;

/** What the writer and the parser share. */
public record JsonLimits(
    int depth,
    int stringCharacters,
    int stringBytes,
    int arrayLength,
    int objectSize,
    int numberCharacters,
    int payloadBytes,
    int envelopeBytes) {
  public static final JsonLimits DEFAULT =
      new JsonLimits(32, 16_384, 32_768, 1_000, 64, 100, 262_144, 300_000);

  private static final int EXPONENT = 400;

  String checked(String text) {
    require(text.codePointCount(0, text.length()) <= stringCharacters, "a string is too long");
    require(Utf8.encode(text).length <= stringBytes, "a string has too many bytes");
    return text;
  }

  /** Before it is printed or compared, which could take all memory. */
  BigDecimal checked(BigDecimal number) {
    require(Math.abs((long) number.scale()) <= EXPONENT, "an exponent is too large");
    require(number.precision() <= numberCharacters, "a number has too many digits");
    return number;
  }

  String checkedNumber(String text) {
    require(text.length() <= numberCharacters, "a number is too long");
    return text;
  }
}
