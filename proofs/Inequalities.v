(* The claims that are closed formulas. verify generates each statement from its claim and has Coq compare
   the two. A statement begins with the conditions under which its sides have values, since ln and / are
   total in Coq. *)

From Coq Require Import Reals Lra.
Open Scope R_scope.

Lemma exp_above_tangent x : 1 + x <= exp x.
Proof.
  destruct (Req_dec x 0) as [-> | nonzero].
  - rewrite exp_0. lra.
  - left. now apply exp_ineq1.
Qed.

Lemma log_lower_bound_strict t : 0 < t -> t <> 1 -> 1 - 1 / t < ln t.
Proof.
  intros positive not_one.
  assert (nonzero : - ln t <> 0) by (pose proof (ln_neq_0 t not_one positive); lra).
  pose proof (exp_ineq1 _ nonzero) as tangent.
  rewrite exp_Ropp, exp_ln in tangent by assumption. lra.
Qed.

Theorem log_lower_bound : forall t, 0 < t ->
  0 < t /\ t <> 0 /\ ln t >= 1 - 1 / t /\ (ln t > 1 - 1 / t <-> t <> 1).
Proof.
  intros t positive. destruct (Req_dec t 1) as [-> | not_one].
  - rewrite ln_1. repeat split; lra.
  - pose proof (log_lower_bound_strict t positive not_one). repeat split; lra.
Qed.

Theorem t_log_t_bound : forall t, 0 <= t ->
  (0 < t \/ t = 0 /\ t = 0) /\ t * ln t >= t - 1 /\ (t * ln t > t - 1 <-> t <> 1).
Proof.
  intros t [positive | <-]; [| repeat split; lra].
  destruct (Req_dec t 1) as [-> | not_one].
  - rewrite ln_1. repeat split; lra.
  - assert (t - 1 < t * ln t).
    { replace (t - 1) with (t * (1 - 1 / t)) by (field; lra).
      now apply Rmult_lt_compat_l, log_lower_bound_strict. }
    repeat split; lra.
Qed.

(* Average the tangent at the mean m over the two points. *)
Theorem exp_convexity_step : forall u v s, 0 <= s <= 1 ->
  exp (- (1 - s) * u - s * v) <= (1 - s) * exp (- u) + s * exp (- v).
Proof.
  intros u v s weight. set (m := - (1 - s) * u - s * v).
  assert (tangent : forall x, exp m * (1 + (x - m)) <= exp x).
  { intro x. replace (exp x) with (exp m * exp (x - m)) by (rewrite <- exp_plus; f_equal; ring).
    apply Rmult_le_compat_l; [left; apply exp_pos | apply exp_above_tangent]. }
  replace (exp m) with ((1 - s) * (exp m * (1 + (- u - m))) + s * (exp m * (1 + (- v - m))))
    by (unfold m; ring).
  apply Rplus_le_compat; apply Rmult_le_compat_l; (apply tangent || lra).
Qed.

(* Int_part is the floor, so n is an integer and - IZR (Int_part (- l)) is the ceiling of l. *)
Theorem kraft_rounding : forall l n, IZR (Int_part n) = n /\ 1 <= n ->
  n <> 0 /\ (- IZR (Int_part (- l)) - l) / n >= 0 /\ (- IZR (Int_part (- l)) - l) / n < 1 / n.
Proof.
  intros l n [_ at_least_one]. pose proof (base_Int_part (- l)).
  assert (0 < / n) by (apply Rinv_0_lt_compat; lra).
  unfold Rdiv. repeat split; nra.
Qed.
