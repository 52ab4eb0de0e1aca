package com.example.outbox.contracts;

import static com.example.outbox.contracts.ContractRefusal.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** UTF-8 that refuses what the JDK's own would replace. */
final class Utf8 {
  private Utf8() {}

  static byte[] encode(String text) {
    require(text != null, "a text is null");
    require(UTF_8.newEncoder().canEncode(text), "a text has a lone surrogate");
    return text.getBytes(UTF_8);
  }

  static String decode(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException malformed) {
      throw new ContractRefusal("the bytes are not UTF-8");
    }
  }
}
