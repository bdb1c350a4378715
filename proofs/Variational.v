(* The update is the one minimiser of J(nu) = w E_nu[loss] + KL(nu, prior).
   A rival nu is given by its density r with respect to the prior, which may vanish. *)
From Coq Require Import Reals Lra List.
From Verify Require Import Inequalities Integral TemperedUpdate.
Open Scope R_scope.

Lemma ln_quotient a b : 0 < a -> 0 < b -> ln (a / b) = ln a - ln b.
Proof. intros. unfold Rdiv. rewrite ln_mult, ln_Rinv; auto using Rinv_0_lt_compat. Qed.

(* Gibbs' inequality at one point, where the two densities are r and s. In Coq, 0 * ln 0 = 0. *)
Lemma entropy_gap r s :
  0 <= r -> 0 <= s -> (s = 0 -> r = 0) ->
  0 <= r * ln (r / s) - r + s /\ (r * ln (r / s) - r + s = 0 <-> r = s).
Proof.
  intros r_nonneg [s_positive | <-] dominated; [|rewrite dominated by reflexivity; repeat split; lra].
  assert (ratio : r = r / s * s) by (field; lra).
  revert ratio. generalize (r / s). intros h ->.
  destruct (Req_dec h 1) as [-> | not_one].
  - rewrite ln_1. repeat split; lra.
  - destruct (t_log_t_bound h) as (_ & _ & _ & strict); [nra|]. specialize (strict not_one).
    repeat split; nra.
Qed.

Section Variational.
  Context {T : Type} (prior : Integral T).

  (* KL between the probabilities with densities r and s. *)
  Definition KL (r s : T -> R) : R := integral prior (fun t => r t * ln (r t / s t)).

  Definition objective (w : R) (loss r : T -> R) : R :=
    w * integral prior (fun t => r t * loss t) + integral prior (fun t => r t * ln (r t)).

  (* A probability with E_nu|loss| and KL(nu, prior) finite. *)
  Definition admissible (loss r : T -> R) : Prop :=
    is_density prior r
    /\ integrable prior (fun t => r t * loss t) /\ integrable prior (fun t => r t * ln (r t)).

  (* Here [prior] is only a reference measure, and need not be finite. *)
  Theorem gibbs_inequality : forall r s,
    is_density prior r -> is_density prior s -> (forall t, s t = 0 -> r t = 0) ->
    integrable prior (fun t => r t * ln (r t / s t)) ->
    0 <= KL r s /\ (KL r s = 0 <-> almost_everywhere prior (fun t => r t = s t)).
  Proof.
    intros r s [r_nonneg r_mass] [s_nonneg s_mass] dominated finite.
    (* Adding s - r leaves the integral alone and makes the integrand nonnegative. *)
    assert (has_integral prior (fun t => r t * ln (r t / s t) - r t + s t) (KL r s)) as [gap_finite <-].
    { eapply has_integral_ext.
      - apply has_integral_plus; [apply has_integral_plus | exact s_mass].
        + apply integrable_has_integral, finite.
        + apply (has_integral_scale prior (-1)), r_mass.
      - intros t. cbv beta. ring.
      - unfold KL. ring. }
    pose proof (fun t => entropy_gap (r t) (s t) (r_nonneg t) (s_nonneg t) (dominated t)) as gap.
    split.
    - apply integral_nonneg; [assumption | apply gap].
    - rewrite integral_zero_iff; [| assumption | apply gap].
      split; apply almost_everywhere_weaken; apply gap.
  Qed.

  Variables (w : R) (loss : T -> R).
  Hypothesis probability : is_probability prior.
  Hypothesis normalizer_finite : integrable prior (fun t => exp (- w * loss t)).
  Local Notation Z := (normalizer prior w loss).
  Local Notation g := (update prior w loss).
  Local Notation J := (objective w loss).

  Lemma ln_update t : ln (g t) = - w * loss t - ln Z.
  Proof. unfold update. rewrite ln_quotient, ln_exp; auto using exp_pos, normalizer_positive. Qed.

  Theorem variational_identity : forall r,
    admissible loss r -> integrable prior (fun t => r t * ln (r t / g t)) /\ J r = KL r g - ln Z.
  Proof.
    intros r ([nonneg mass] & loss_finite & entropy_finite).
    enough (has_integral prior (fun t => r t * ln (r t / g t)) (J r + ln Z)) as [finite value].
    { split; [exact finite | unfold KL; lra]. }
    (* r ln (r / g) = w r loss + r ln r + r ln Z, also where r = 0. *)
    eapply has_integral_ext.
    - apply has_integral_plus; [apply has_integral_plus | apply (has_integral_scale prior (ln Z)), mass].
      + apply (has_integral_scale prior w), integrable_has_integral, loss_finite.
      + apply integrable_has_integral, entropy_finite.
    - intros t. cbv beta. destruct (nonneg t) as [positive | <-]; [|ring].
      rewrite ln_quotient, ln_update by auto using update_density_positive. ring.
    - unfold objective. ring.
  Qed.

  Hypothesis update_loss_finite : integrable prior (fun t => g t * loss t).

  Theorem update_admissible :
    integrable prior (fun t => g t * ln (g t))
    /\ integral prior (fun t => g t * ln (g t)) = - w * integral prior (fun t => g t * loss t) - ln Z.
  Proof.
    eapply has_integral_ext.
    - apply has_integral_plus.
      + apply (has_integral_scale prior (- w)), integrable_has_integral, update_loss_finite.
      + apply (has_integral_scale prior (- ln Z)), (update_is_density prior w loss); assumption.
    - intros t. cbv beta. rewrite ln_update. ring.
    - ring.
  Qed.

  Theorem variational_optimality :
    admissible loss g /\ J g = - ln Z
    /\ forall r, admissible loss r ->
         J r - J g = KL r g /\ J g <= J r
         /\ (J r = J g <-> almost_everywhere prior (fun t => r t = g t)).
  Proof.
    destruct update_admissible as [entropy_finite entropy].
    pose proof (update_is_density prior w loss probability normalizer_finite) as density.
    assert (least : J g = - ln Z) by (unfold objective; lra).
    split; [unfold admissible; auto|]. split; [exact least|].
    intros r rival. destruct (variational_identity r rival) as [finite identity].
    destruct (gibbs_inequality r g) as [nonneg equality]; [apply rival | exact density | | exact finite |].
    { intros t. pose proof (update_density_positive prior w loss probability normalizer_finite t). lra. }
    rewrite <- equality. repeat split; lra.
  Qed.
End Variational.

(* On finitely many points every sum is finite, so every probability density is admissible. *)
Section Finite.
  Variables (T : Type) (points : list T) (weight : T -> R).
  Hypothesis nonneg : forall t, 0 <= weight t.
  Local Notation sum := (weighted_sum points weight).
  Local Notation prior := (finite_integral points weight nonneg).

  Lemma finite_admissible loss r : (forall t, 0 <= r t) -> sum r = 1 -> admissible prior loss r.
  Proof. now repeat split. Qed.

  Corollary gibbs_inequality_finite : forall r s,
    (forall t, 0 <= r t) -> sum r = 1 -> (forall t, 0 <= s t) -> sum s = 1 ->
    (forall t, s t = 0 -> r t = 0) ->
    let divergence := sum (fun t => r t * ln (r t / s t)) in
    0 <= divergence /\ (divergence = 0 <-> forall t, In t points -> 0 < weight t -> r t = s t).
  Proof. intros r s **. apply (gibbs_inequality prior r s); now repeat split. Qed.

  Hypothesis mass : sum (fun _ => 1) = 1.

  Corollary variational_identity_finite : forall w loss r,
    (forall t, 0 <= r t) -> sum r = 1 ->
    let Z := sum (fun t => exp (- w * loss t)) in
    let g := fun t => exp (- w * loss t) / Z in
    w * sum (fun t => r t * loss t) + sum (fun t => r t * ln (r t))
    = sum (fun t => r t * ln (r t / g t)) - ln Z.
  Proof.
    intros w loss r **.
    now apply (variational_identity prior w loss (finite_probability _ _ _ mass) I r), finite_admissible.
  Qed.

  Corollary variational_optimality_finite : forall w loss,
    let Z := sum (fun t => exp (- w * loss t)) in
    let g := fun t => exp (- w * loss t) / Z in
    let J := fun r => w * sum (fun t => r t * loss t) + sum (fun t => r t * ln (r t)) in
    J g = - ln Z
    /\ forall r, (forall t, 0 <= r t) -> sum r = 1 ->
         J r - J g = sum (fun t => r t * ln (r t / g t)) /\ J g <= J r
         /\ (J r = J g <-> forall t, In t points -> 0 < weight t -> r t = g t).
  Proof.
    intros w loss.
    destruct (variational_optimality prior w loss (finite_probability _ _ _ mass) I I) as (_ & least & only).
    split; [exact least|]. intros r r_nonneg r_mass. exact (only r (finite_admissible loss r r_nonneg r_mass)).
  Qed.
End Finite.
