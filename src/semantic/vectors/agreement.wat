;; The inner loop of signs.ts, which explains the terms. It is here because JavaScript has no 128-bit operations.
(module
  (memory (export "memory") 1)

  ;; Counts the agreements of one block's vectors, 128 at a time. All addresses and sizes are in bytes.
  ;;
  ;; The probe has two words for each compared dimension, of which there is an even number above 0: where its row
  ;; begins in the block, and the mask that turns an equal sign into a 1. Each 16 bytes of a row give seven times
  ;; 16 bytes of $digits, the lowest digit first.
  (func (export "count")
    (param $probe i32) (param $probeEnd i32) (param $block i32) (param $rowSize i32) (param $digits i32)
    (local $column i32) (local $entry i32)
    (local $first v128) (local $second v128) (local $carry v128)
    (local $ones v128) (local $twos v128) (local $fours v128) (local $eights v128)
    (local $sixteens v128) (local $thirtyTwos v128) (local $sixtyFours v128)
    (local $zero v128)

    (local.set $column (local.get $block))
    (loop $columns
      (local.set $ones (local.get $zero))
      (local.set $twos (local.get $zero))
      (local.set $fours (local.get $zero))
      (local.set $eights (local.get $zero))
      (local.set $sixteens (local.get $zero))
      (local.set $thirtyTwos (local.get $zero))
      (local.set $sixtyFours (local.get $zero))

      (local.set $entry (local.get $probe))
      (loop $pairsOfRows
        (local.set $first (v128.xor
          (v128.load (i32.add (local.get $column) (i32.load (local.get $entry))))
          (v128.load32_splat offset=4 (local.get $entry))))
        (local.set $second (v128.xor
          (v128.load (i32.add (local.get $column) (i32.load offset=8 (local.get $entry))))
          (v128.load32_splat offset=12 (local.get $entry))))

        ;; Adds both to the ones. Where they differ the carry is the old digit, and elsewhere either of them.
        (local.set $second (v128.xor (local.get $first) (local.get $second)))
        (local.set $carry (v128.bitselect (local.get $ones) (local.get $first) (local.get $second)))
        (local.set $ones (v128.xor (local.get $ones) (local.get $second)))

        ;; The carry flips each higher digit, and goes on where that has become 0.
        (local.set $twos (v128.xor (local.get $twos) (local.get $carry)))
        (local.set $carry (v128.andnot (local.get $carry) (local.get $twos)))
        (local.set $fours (v128.xor (local.get $fours) (local.get $carry)))
        (local.set $carry (v128.andnot (local.get $carry) (local.get $fours)))
        (local.set $eights (v128.xor (local.get $eights) (local.get $carry)))
        (local.set $carry (v128.andnot (local.get $carry) (local.get $eights)))
        (local.set $sixteens (v128.xor (local.get $sixteens) (local.get $carry)))
        (local.set $carry (v128.andnot (local.get $carry) (local.get $sixteens)))
        (local.set $thirtyTwos (v128.xor (local.get $thirtyTwos) (local.get $carry)))
        (local.set $carry (v128.andnot (local.get $carry) (local.get $thirtyTwos)))
        (local.set $sixtyFours (v128.xor (local.get $sixtyFours) (local.get $carry)))

        (local.set $entry (i32.add (local.get $entry) (i32.const 16)))
        (br_if $pairsOfRows (i32.lt_u (local.get $entry) (local.get $probeEnd))))

      (v128.store offset=0 (local.get $digits) (local.get $ones))
      (v128.store offset=16 (local.get $digits) (local.get $twos))
      (v128.store offset=32 (local.get $digits) (local.get $fours))
      (v128.store offset=48 (local.get $digits) (local.get $eights))
      (v128.store offset=64 (local.get $digits) (local.get $sixteens))
      (v128.store offset=80 (local.get $digits) (local.get $thirtyTwos))
      (v128.store offset=96 (local.get $digits) (local.get $sixtyFours))
      (local.set $digits (i32.add (local.get $digits) (i32.const 112)))

      (local.set $column (i32.add (local.get $column) (i32.const 16)))
      (br_if $columns (i32.lt_u (local.get $column) (i32.add (local.get $block) (local.get $rowSize)))))))
