(* Kraft's inequality for real lengths: k ≤ 1 exactly if codes for blocks come arbitrarily close to them. *)
From Coq Require Import Lra Lia.
From Verify Require Export McMillan PrefixCodes.
Import ListNotations.
Open Scope R_scope.

(** A code within ε gives k ≤ β^ε *)

(* The greatest difference between two lists of lengths. *)
Definition widest_gap (actual wanted : list R) : R :=
  fold_right Rmax 0 (over (combine actual wanted) (fun pair => Rabs (fst pair - snd pair))).

Lemma code_distance_is_gap c lengths :
  code_distance c lengths
  = widest_gap (codeword_lengths c) (block_lengths lengths (block_size c)) / INR (block_size c).
Proof. reflexivity. Qed.

Lemma kraft_sum_of_close_lengths actual wanted beta margin :
  1 <= beta -> length actual = length wanted -> widest_gap actual wanted <= margin ->
  kraft_sum wanted beta <= Rpower beta margin * kraft_sum actual beta.
Proof.
  intros base. unfold kraft_sum, widest_gap. revert wanted.
  induction actual as [|a actual IH]; intros [|l wanted]; try easy; simpl; [lra|].
  intros [= count] close. rewrite Rmult_plus_distr_l, <- Rpower_plus. apply Rplus_le_compat.
  - apply (Rle_trans _ _ _ (Rmax_l _ _)), (Rle_trans _ _ _ (Rle_abs _)) in close. apply Rle_Rpower; lra.
  - apply (Rle_trans _ _ _ (Rmax_r _ _)) in close. auto.
Qed.

Lemma converse_bound c lengths : length lengths = letters c -> is_uniquely_decodable (codewords c) ->
  kraft_sum lengths (INR (code_base c)) <= Rpower (INR (code_base c)) (code_distance c lengths).
Proof.
  intros count [_ fits]%kraft_mcmillan. destruct (code_sizes c) as (base%base_above_one & _ & some).
  set (beta := INR (code_base c)) in *. set (n := block_size c) in *.
  set (epsilon := code_distance c lengths).
  assert (positive : 0 < INR n) by now apply lt_0_INR.
  assert (powers : kraft_sum lengths beta ^ n <= Rpower beta epsilon ^ n).
  { rewrite <- kraft_sum_blocks, <- Rpower_pow, Rpower_mult by apply exp_pos.
    eapply Rle_trans; [apply (kraft_sum_of_close_lengths (codeword_lengths c) _ _ (epsilon * INR n)) |].
    - lra.
    - unfold codeword_lengths, block_lengths.
      now rewrite !over_length, blocks_count, one_for_each_block, count.
    - unfold epsilon. rewrite code_distance_is_gap. fold n. right. field. lra.
    - assert (0 < Rpower beta (epsilon * INR n)) by apply exp_pos. nra. }
  apply Rnot_lt_le. intros above. assert (0 < Rpower beta epsilon) by apply exp_pos.
  rewrite <- !Rpower_pow in powers by lra. now apply (Rle_not_lt _ _ powers), Rlt_Rpower_l.
Qed.

Theorem kraft_converse_bound : forall (c : code) (lengths : list R) (epsilon : R),
  length lengths = letters c -> code_distance c lengths <= epsilon -> is_uniquely_decodable (codewords c) ->
  0 < INR (code_base c) /\ kraft_sum lengths (INR (code_base c)) <= Rpower (INR (code_base c)) epsilon.
Proof.
  intros c lengths epsilon count close decodable. destruct (code_sizes c) as [base%base_above_one _].
  split; [lra|]. apply (Rle_trans _ _ _ (converse_bound c lengths count decodable)), Rle_Rpower; lra.
Qed.

Lemma closer_code_bound lengths beta n epsilon :
  has_block_code lengths beta n epsilon -> kraft_sum lengths (INR beta) < Rpower (INR beta) epsilon.
Proof.
  intros (c & <- & count & _ & decodable & close).
  apply (Rle_lt_trans _ _ _ (converse_bound c lengths (eq_sym count) decodable)).
  apply Rpower_lt; [apply base_above_one, code_sizes | assumption].
Qed.

(** If k ≤ 1, the rounded lengths have a code that is closer than 1/n *)

Lemma rounding_gap lengths : widest_gap (over lengths ceiling) lengths < 1.
Proof.
  unfold widest_gap. induction lengths as [|l lengths IH]; simpl; [lra|].
  pose proof (ceiling_bounds l). apply Rmax_lub_lt; [apply Rabs_def1; lra | assumption].
Qed.

Lemma rounded_code lengths beta n epsilon : (2 <= beta /\ 2 <= length lengths /\ 1 <= n)%nat ->
  kraft_sum lengths (INR beta) <= 1 -> 1 / INR n <= epsilon -> has_block_code lengths beta n epsilon.
Proof.
  intros bounds fits coarse.
  destruct (prefix_code_for_blocks (over (block_lengths lengths n) ceiling) _ _ _ bounds)
    as (c & base & count & size & rounded & _ & decodable).
  - unfold block_lengths. now rewrite !over_length, blocks_count.
  - apply each_over. intros l _. eexists. apply opp_IZR.
  - apply rounded_blocks_fit; [now apply Rlt_le, base_above_one | assumption].
  - exists c. do 4 (split; [assumption|]). rewrite code_distance_is_gap, rounded, size.
    apply Rlt_le_trans with (1 / INR n); [|assumption].
    apply Rmult_lt_compat_r; [now apply Rinv_0_lt_compat, lt_0_INR | apply rounding_gap].
Qed.

Theorem kraft_extendable : forall (given : length_function) (n : nat) (epsilon : R), (1 <= n)%nat ->
  let lengths := letter_lengths given in
  let beta := length_base given in
  let k := kraft_sum lengths (INR beta) in
  let sizes := (2 <= beta /\ 2 <= length lengths)%nat in
  (* Each term has a value. *)
  0 < INR beta /\ (k <= 1 -> INR n <> 0) /\ sizes /\ (1 <= n)%nat
  (* The two directions. *)
  /\ (k <= 1 -> has_block_code lengths beta n (1 / INR n))
  /\ (has_block_code lengths beta n epsilon -> k < Rpower (INR beta) epsilon).
Proof.
  intros [beta lengths [base two]] n epsilon some. simpl.
  assert (0 < INR beta) by (apply lt_0_INR; lia). assert (INR n <> 0) by (apply not_0_INR; lia).
  do 4 (split; [easy|]). split; [|apply closer_code_bound]. intros fits. apply rounded_code; auto with real.
Qed.

(** The limit, as the text states it *)

Theorem kraft_iff_extendable : forall lengths beta, (2 <= beta)%nat -> (2 <= length lengths)%nat ->
  kraft_sum lengths (INR beta) <= 1
  <-> forall epsilon, 0 < epsilon -> exists n, has_block_code lengths beta n epsilon.
Proof.
  intros lengths beta base two. split.
  - intros fits epsilon (n & small & some)%archimed_cor1. exists n. apply rounded_code; [lia | easy | lra].
  - intros codes. apply Rnot_lt_le. intros large. apply base_above_one in base.
    set (k := kraft_sum lengths (INR beta)) in *.
    assert (0 < ln k /\ 0 < ln (INR beta)) as [? ?] by (rewrite <- ln_1; split; apply ln_increasing; lra).
    (* No code is closer than the ε with β^ε = k. *)
    destruct (codes (ln k / ln (INR beta))) as [n bound%closer_code_bound]; [now apply Rdiv_lt_0_compat|].
    unfold Rpower in bound. replace (ln k / _ * _) with (ln k) in bound by (field; lra).
    rewrite exp_ln in bound by lra. now apply Rlt_irrefl in bound.
Qed.
