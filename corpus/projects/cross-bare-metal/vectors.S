  .section .vectors, "a"
  .word 0x20001000
  .word start
