(* The bounds on the logarithm behind Gibbs' inequality. Coq's ln is total, so 0 * ln 0 = 0. *)
From Coq Require Import Reals Lra.
Open Scope R_scope.

Lemma ln_quotient a b : 0 < a -> 0 < b -> ln (a / b) = ln a - ln b.
Proof. intros. unfold Rdiv. rewrite ln_mult, ln_Rinv; auto using Rinv_0_lt_compat. Qed.

Theorem log_lower_bound : forall t, 0 < t -> ln t >= 1 - 1 / t /\ (ln t > 1 - 1 / t <-> t <> 1).
Proof.
  intros t positive. destruct (Req_dec t 1) as [-> | not_one].
  - rewrite ln_1. repeat split; lra.
  - (* 1 + x < exp x, at x = - ln t. *)
    assert (strict : 1 + - ln t < exp (- ln t)).
    { apply exp_ineq1, Ropp_neq_0_compat, ln_neq_0; assumption. }
    rewrite exp_Ropp, exp_ln in strict by assumption. repeat split; lra.
Qed.

Theorem t_log_t_bound : forall t, 0 <= t -> t * ln t >= t - 1 /\ (t * ln t > t - 1 <-> t <> 1).
Proof.
  intros t [positive | <-]; [|repeat split; lra].
  destruct (Req_dec t 1) as [-> | not_one].
  - rewrite ln_1. repeat split; lra.
  - assert (strict : t * (1 - 1 / t) < t * ln t).
    { apply Rmult_lt_compat_l; [|apply log_lower_bound]; assumption. }
    replace (t * (1 - 1 / t)) with (t - 1) in strict by (field; lra). repeat split; lra.
Qed.

(* Gibbs' inequality at one point, where the two densities are r and s. *)
Lemma entropy_gap r s :
  0 <= r -> 0 <= s -> (s = 0 -> r = 0) ->
  0 <= r * ln (r / s) - r + s /\ (r * ln (r / s) - r + s = 0 <-> r = s).
Proof.
  intros r_nonneg [s_positive | <-] dominated; [|rewrite dominated by reflexivity; repeat split; lra].
  assert (ratio : r = r / s * s) by (field; lra).
  revert ratio. generalize (r / s). intros h ->.
  destruct (Req_dec h 1) as [-> | not_one].
  - rewrite ln_1. repeat split; lra.
  - assert (strict : h * ln h > h - 1) by (apply t_log_t_bound; [nra | assumption]).
    repeat split; nra.
Qed.
