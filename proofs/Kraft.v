(* Kraft sums of real lengths, for any alphabet and block size. *)
From Coq Require Import Lra Lia.
From Verify Require Export Sums.
Import ListNotations.
Open Scope R_scope.

(** Blocks *)

Lemma in_blocks {A} (items : list A) n block :
  In block (blocks items n) <-> length block = n /\ incl block items.
Proof.
  revert block. induction n as [|n IH]; intros block; simpl.
  - destruct block; simpl; intuition easy.
  - rewrite in_flat_map. unfold over. setoid_rewrite in_map_iff. split.
    + intros (a & first & rest & <- & [<- others]%IH). auto using incl_cons.
    + destruct block as [|a rest]; [easy|]. intros [[= size] [first others]%incl_cons_inv].
      exists a. split; [|exists rest; rewrite IH]; auto.
Qed.

Lemma blocks_count {A} (items : list A) n : length (blocks items n) = (length items ^ n)%nat.
Proof.
  induction n as [|n IH]; simpl; [easy|]. rewrite <- IH. generalize (blocks items n). clear. intros shorter.
  induction items; simpl; [easy|]. rewrite app_length, over_length. congruence.
Qed.

(* Multiply out the n-th power of a sum. *)
Lemma total_blocks {A} (items : list A) (f : A -> R) n :
  total (over (blocks items n) (fun block => product (over block f))) = total (over items f) ^ n.
Proof.
  induction n as [|n IH]; [simpl; ring|]. cbn [blocks pow].
  rewrite total_flat_map, <- IH, Rmult_comm, <- total_scale. apply total_ext. intros first _.
  rewrite over_over, Rmult_comm, <- total_scale. reflexivity.
Qed.

(** Kraft sums *)

Lemma base_above_one beta : (2 <= beta)%nat -> 1 < INR beta.
Proof. apply lt_1_INR. Qed.

Lemma kraft_sum_nonneg lengths beta : 0 <= kraft_sum lengths beta.
Proof. apply total_nonneg. intros. apply exp_nonneg. Qed.

Lemma kraft_sum_blocks lengths n beta : kraft_sum (block_lengths lengths n) beta = kraft_sum lengths beta ^ n.
Proof.
  unfold kraft_sum, block_lengths. rewrite <- total_blocks, over_over. apply total_ext. intros block _.
  induction block as [|l block IH]; simpl.
  - unfold Rpower. now rewrite Ropp_0, Rmult_0_l, exp_0.
  - now rewrite Ropp_plus_distr, Rpower_plus, IH.
Qed.

Theorem kraft_product : forall (letters n beta : nat) (lengths : list R),
  (2 <= letters)%nat -> (1 <= n)%nat -> (2 <= beta)%nat -> length lengths = letters -> lengths <> [] ->
  (2 <= length lengths /\ 1 <= n)%nat /\ 0 < INR beta
  /\ kraft_sum (block_lengths lengths n) (INR beta) = kraft_sum lengths (INR beta) ^ n.
Proof.
  intros letters n beta lengths ? ? ?%base_above_one <- _.
  repeat split; [assumption.. | lra | apply kraft_sum_blocks].
Qed.

Example kraft_product_instance :=
  kraft_product 3 2 2 [1; 3 / 2; 3] ltac:(lia) ltac:(lia) ltac:(lia) eq_refl ltac:(easy).

(** Rounding up. [Int_part] is the floor. *)

Definition ceiling (x : R) : R := - IZR (Int_part (- x)).

Lemma ceiling_bounds x : x <= ceiling x < x + 1.
Proof. unfold ceiling. pose proof (base_Int_part (- x)). lra. Qed.

Lemma rounded_blocks_fit lengths n beta : 1 <= beta ->
  kraft_sum lengths beta <= 1 -> kraft_sum (over (block_lengths lengths n) ceiling) beta <= 1.
Proof.
  intros base fits. apply Rle_trans with (kraft_sum (block_lengths lengths n) beta).
  - unfold kraft_sum. rewrite over_over. apply total_monotone. intros l _.
    apply Rle_Rpower; [assumption|]. apply Ropp_le_contravar, ceiling_bounds.
  - rewrite kraft_sum_blocks, <- (pow1 n). apply pow_incr. auto using kraft_sum_nonneg.
Qed.

Theorem kraft_ceiling : forall (letters n beta : nat) (lengths : list R),
  (2 <= letters)%nat -> (1 <= n)%nat -> (2 <= beta)%nat -> length lengths = letters -> lengths <> [] ->
  (0 < INR beta -> kraft_sum lengths (INR beta) <= 1) ->
  (2 <= length lengths /\ 1 <= n)%nat /\ 0 < INR beta
  /\ kraft_sum (over (block_lengths lengths n) ceiling) (INR beta) <= 1.
Proof.
  intros letters n beta lengths ? ? ?%base_above_one <- _ fits.
  repeat split; [assumption.. | lra |]. apply rounded_blocks_fit; [|apply fits]; lra.
Qed.

(* Lengths for the examples. One of them is no integer. *)
Lemma uneven_lengths_fit : kraft_sum [1; 3 / 2] (INR 2) <= 1.
Proof.
  assert (shorter : Rpower (INR 2) (- (3 / 2)) <= Rpower (INR 2) (- (1))) by (apply Rle_Rpower; simpl; lra).
  unfold kraft_sum. simpl in *. rewrite (Rpower_Ropp _ 1), Rpower_1 in * by lra. lra.
Qed.

Example kraft_ceiling_instance :=
  kraft_ceiling 2 3 2 [1; 3 / 2] ltac:(lia) ltac:(lia) ltac:(lia) eq_refl ltac:(easy)
    (fun _ => uneven_lengths_fit).
