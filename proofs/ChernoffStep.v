(* The printed step G_s <= C fails for the inverse Gaussian family of shape 1.
   The family enters through the closed form of its ln Z, which is not derived from the density here. *)
From Coq Require Import Reals Lra.
Open Scope R_scope.

(* ln Z(b), for b <= 0, and the canonical parameter of the member with mean y. *)
Definition log_partition (b : R) : R := - sqrt (-2 * b).
Definition canonical (y : R) : R := - / (2 * y * y).

(* The conjugate of ln Z, the divergence, and G_s. *)
Definition conjugate (x : R) : R := / (2 * x).
Definition D (x y : R) : R := conjugate x - (canonical y * x - log_partition (canonical y)).
Definition jensen_gap (x0 x1 s : R) : R :=
  let between := (1 - s) * x0 + s * x1 in (1 - s) * D x0 between + s * D x1 between.

Lemma log_partition_at_mean y : 0 < y -> log_partition (canonical y) = - / y.
Proof.
  intros positive. unfold log_partition, canonical.
  replace (-2 * - / (2 * y * y)) with (/ y * / y) by (field; lra).
  rewrite sqrt_square; [reflexivity|]. left. now apply Rinv_0_lt_compat.
Qed.

(* [conjugate x] is the greatest log likelihood, attained at [canonical x]. *)
Lemma conjugate_is_maximum x : 0 < x ->
  conjugate x = canonical x * x - log_partition (canonical x)
  /\ forall b, b <= 0 -> b * x - log_partition b <= conjugate x.
Proof.
  intros positive. unfold conjugate. split.
  - rewrite log_partition_at_mean by assumption. unfold canonical. field. lra.
  - intros b domain. unfold log_partition.
    assert (root : sqrt (-2 * b) * sqrt (-2 * b) = -2 * b) by (apply sqrt_sqrt; lra).
    set (r := sqrt (-2 * b)) in *. replace b with (- (r * r) / 2) by lra.
    assert (square : 0 <= Rsqr (r * x - 1) * / (2 * x)).
    { apply Rmult_le_pos; [apply Rle_0_sqr|left; apply Rinv_0_lt_compat; lra]. }
    replace (Rsqr (r * x - 1) * / (2 * x)) with (/ (2 * x) + r * r * x / 2 - r) in square
      by (unfold Rsqr; field; lra).
    lra.
Qed.

(* Minus the logarithm of the integral of p0^(1 - lambda) p1^lambda, for the members with means x0, x1. *)
Definition skew_gap (x0 x1 lambda : R) : R :=
  (1 - lambda) * log_partition (canonical x0) + lambda * log_partition (canonical x1)
  - log_partition ((1 - lambda) * canonical x0 + lambda * canonical x1).

Definition is_chernoff_information (x0 x1 C : R) : Prop :=
  is_lub (fun gap => exists lambda, 0 <= lambda <= 1 /\ gap = skew_gap x0 x1 lambda) C.

Lemma skew_gap_as_square lambda : lambda <= 1 ->
  skew_gap 1 4 lambda = 9 / 80 - 4 / 5 * Rsqr (sqrt (1 - 15 / 16 * lambda) - 5 / 8).
Proof.
  intros share. unfold skew_gap. rewrite !log_partition_at_mean by lra. unfold log_partition.
  replace (-2 * _) with (1 - 15 / 16 * lambda) by (unfold canonical; field).
  assert (root := sqrt_sqrt (1 - 15 / 16 * lambda) ltac:(lra)). unfold Rsqr. lra.
Qed.

Lemma chernoff_information_value : is_chernoff_information 1 4 (9 / 80).
Proof.
  split.
  - intros gap (lambda & share & ->). rewrite skew_gap_as_square by lra.
    pose proof (Rle_0_sqr (sqrt (1 - 15 / 16 * lambda) - 5 / 8)). lra.
  - (* The square vanishes at lambda = 13/20. *)
    intros bound is_bound. apply is_bound. exists (13 / 20). split; [lra|].
    rewrite skew_gap_as_square by lra.
    replace (1 - 15 / 16 * (13 / 20)) with (5 / 8 * (5 / 8)) by field.
    rewrite sqrt_square by lra. unfold Rsqr. field.
Qed.

Theorem chernoff_step_fails :
  jensen_gap 1 4 (1 / 3) = 1 / 8 /\ is_chernoff_information 1 4 (9 / 80) /\ 1 / 8 > 9 / 80.
Proof.
  split; [|split; [exact chernoff_information_value|lra]].
  unfold jensen_gap, D. rewrite log_partition_at_mean by lra. unfold conjugate, canonical. field.
Qed.
