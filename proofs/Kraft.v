(* Kraft sums of real lengths, for any alphabet and block length. *)
From Coq Require Import Reals Lra List.
From Verify Require Import Totals.
Open Scope R_scope.

Definition kraft_sum (beta : R) (lengths : list R) : R := total (fun l => Rpower beta (- l)) lengths.

(* One entry for each block of n letters: the sum of their lengths. *)
Fixpoint block_lengths (lengths : list R) (n : nat) : list R :=
  match n with
  | O => 0 :: nil
  | S shorter => flat_map (fun l => map (Rplus l) (block_lengths lengths shorter)) lengths
  end.

(* [Int_part] is the floor. *)
Definition ceiling (x : R) : R := - IZR (Int_part (- x)).

Lemma ceiling_bounds x : x <= ceiling x < x + 1.
Proof. unfold ceiling. pose proof (base_Int_part (- x)). lra. Qed.

Theorem kraft_product : forall (beta : R) (lengths : list R) (n : nat), 0 < beta ->
  kraft_sum beta (block_lengths lengths n) = kraft_sum beta lengths ^ n.
Proof.
  intros beta lengths n positive. induction n as [|n IH]; simpl.
  - unfold kraft_sum; simpl. rewrite Ropp_0, Rpower_O by assumption. ring.
  - (* Group the blocks by their first letter. *)
    rewrite <- IH, Rmult_comm. unfold kraft_sum. rewrite total_flat_map, <- total_scale.
    apply total_ext. intros first. rewrite total_map, Rmult_comm, <- total_scale.
    apply total_ext. intros rest. now rewrite Ropp_plus_distr, Rpower_plus.
Qed.

Theorem kraft_ceiling : forall (beta : R) (lengths : list R) (n : nat), 1 <= beta ->
  kraft_sum beta lengths <= 1 -> kraft_sum beta (map ceiling (block_lengths lengths n)) <= 1.
Proof.
  intros beta lengths n base fits. apply Rle_trans with (kraft_sum beta (block_lengths lengths n)).
  - unfold kraft_sum. rewrite total_map. apply total_le. intros l.
    apply Rle_Rpower; [assumption|]. apply Ropp_le_contravar, ceiling_bounds.
  - rewrite kraft_product, <- (pow1 n) by lra. apply pow_incr. split; [|assumption].
    rewrite <- (Rmult_0_r (INR (length lengths))), <- total_const.
    apply total_le. intros l. left. apply exp_pos.
Qed.
