(* McMillan's theorem. kⁿ is the weight of the encodings of all messages of n letters. They are distinct and
   not too long, so kⁿ grows at most linearly. *)
From Coq Require Import Lra Lia.
From Verify Require Export Words.
Import ListNotations.
Open Scope R_scope.

Lemma multiple_above step bound : 0 < step -> exists n, bound < INR n * step.
Proof.
  intros positive. destruct (archimed (Rabs (bound / step))) as [above _].
  pose proof (Rabs_pos (bound / step)). pose proof (Rle_abs (bound / step)).
  exists (Z.to_nat (up (Rabs (bound / step)))). rewrite INR_IZR_INZ, Z2Nat.id by (apply le_IZR; lra).
  replace bound with (bound / step * step) at 1 by (field; lra). nra.
Qed.

Lemma at_most_one_if_powers_grow_linearly k slope : (forall n, k ^ n <= INR n * slope + 1) -> k <= 1.
Proof.
  intros slow. apply Rnot_lt_le. intros large. set (d := k - 1). assert (positive : 0 < d) by (unfold d; lra).
  destruct (multiple_above (d * d) (2 * slope)) as [n far]; [nra|].
  (* By Bernoulli's inequality, k^(2n) grows at least quadratically. *)
  pose proof (poly (S n) d positive) as bernoulli. replace (1 + d) with k in bernoulli by (unfold d; ring).
  specialize (slow (S n + S n)%nat). rewrite pow_add, plus_INR in slow.
  assert (some : 0 < INR (S n)) by (apply lt_0_INR; lia).
  assert (2 * slope < INR (S n) * (d * d)) by (rewrite S_INR; nra).
  assert (0 < INR (S n) * d) by nra.
  assert ((1 + INR (S n) * d) * (1 + INR (S n) * d) <= k ^ S n * k ^ S n) by (apply Rmult_le_compat; lra).
  nra.
Qed.

Lemma weight_of_short_words beta most words : (2 <= beta)%nat -> NoDup words ->
  each words (fun w => (length w <= most)%nat /\ all_below beta w) ->
  total (over words (weight beta)) <= INR most + 1.
Proof.
  intros base distinct short.
  apply Rle_trans with (total (over (flat_map (strings beta) (seq 0 (S most))) (weight beta))).
  - apply total_of_part; auto using weight_nonneg. intros w [? ?]%short. apply in_flat_map.
    exists (length w). rewrite in_seq, in_strings. intuition lia.
  - rewrite total_flat_map, (total_ext _ _ (fun _ => 1)) by auto using weight_of_strings.
    rewrite total_const, seq_length, S_INR. lra.
Qed.

Lemma over_positions {A} (items : list A) default :
  over (seq 0 (length items)) (fun a => nth a items default) = items.
Proof. induction items; simpl; [easy|]. rewrite <- seq_shift. unfold over. rewrite map_map. now f_equal. Qed.

Section Encodings.
  Variables (beta : nat) (words : list (list nat)).
  Let longest := list_max (over words (@length nat)).

  Lemma weight_of_encodings n :
    total (over (over (strings (length words) n) (encode words)) (weight beta))
    = total (over words (weight beta)) ^ n.
  Proof.
    rewrite <- (over_positions words []) at 3. rewrite !over_over, <- total_blocks. apply total_ext.
    intros message _. induction message as [|a message IH]; simpl; [apply weight_nil|].
    now rewrite weight_app, IH.
  Qed.

  Lemma encoding_is_short message : each words (all_below beta) -> all_below (length words) message ->
    (length (encode words message) <= length message * longest)%nat /\ all_below beta (encode words message).
  Proof.
    intros digits. induction message as [|a message IH]; [easy|]. intros [letter [? ?]%IH]%each_cons.
    apply (nth_In words []) in letter. simpl. split; [|apply each_app; split; [now apply digits | easy]].
    pose proof (proj1 (list_max_le _ longest) (le_n _)) as bounded. rewrite Forall_forall in bounded.
    specialize (bounded _ (in_map (@length nat) _ _ letter)). rewrite app_length. lia.
  Qed.

  Lemma mcmillan : (2 <= beta)%nat -> each words (all_below beta) -> is_uniquely_decodable words ->
    total (over words (weight beta)) <= 1.
  Proof.
    intros base digits decodable. apply at_most_one_if_powers_grow_linearly with (INR longest). intros n.
    rewrite <- weight_of_encodings, <- mult_INR. apply weight_of_short_words; [assumption|..].
    - apply distinct_images; [|apply distinct_strings]. intros m m' [_ ?]%in_strings [_ ?]%in_strings. auto.
    - apply each_over. intros message [<- ?]%in_strings. now apply encoding_is_short.
  Qed.
End Encodings.

Theorem kraft_mcmillan : forall c : code, is_uniquely_decodable (codewords c) ->
  0 < INR (code_base c) /\ kraft_sum (codeword_lengths c) (INR (code_base c)) <= 1.
Proof.
  intros c decodable. destruct (code_sizes c) as [base _]. split; [apply lt_0_INR; lia|].
  rewrite kraft_sum_of_code. auto using mcmillan, code_digits.
Qed.
