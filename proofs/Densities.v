(* The densities of a rival ν relative to the prior and to its update. *)
From Coq Require Import Lra.
From Verify Require Import TemperedUpdate.
Open Scope R_scope.

(* −r·ln r <= 1/e at r = p/s: Gibbs' inequality at one point, between p and s/e. *)
Lemma negative_log_bound p s : 0 < p -> 0 < s -> p * - ln (p / s) <= s * exp (-1).
Proof.
  intros. pose proof (exp_pos (-1)). assert (0 < s * exp (-1)) by nra.
  destruct (gibbs_pointwise p (s * exp (-1))) as [gap _]; [lra.. |].
  rewrite ln_quotient, ln_mult, ln_exp in gap by assumption. rewrite ln_quotient by assumption. lra.
Qed.

Section Ratio.
  Context {S : space} (nu pi : measure S).
  Hypotheses (nu_measure : is_measure nu) (pi_measure : is_measure pi) (dominated : is_dominated nu pi).
  Local Notation r := (radon_nikodym nu pi).

  Lemma radon_nikodym_positive t : nu t <> 0 -> 0 < r t.
  Proof.
    intros inside. rewrite radon_nikodym_quotient.
    apply Rdiv_lt_0_compat; [now apply positive_on_support | now apply (dominated_positive nu)].
  Qed.

  Lemma radon_nikodym_nonneg t : 0 <= r t.
  Proof.
    destruct (Req_dec (nu t) 0) as [zero | inside]; [|left; now apply radon_nikodym_positive].
    rewrite radon_nikodym_quotient, zero. lra.
  Qed.

  Lemma radon_nikodym_restores t : pi t * r t = nu t.
  Proof.
    rewrite radon_nikodym_quotient. destruct (Req_dec (pi t) 0) as [zero | inside]; [|now field].
    rewrite (dominated t zero), zero. ring.
  Qed.

  Lemma KL_as_integral_of_ratio : has_finite_KL nu pi -> integrates pi (fun t => r t * ln (r t)) (KL nu pi).
  Proof.
    intros [_ finite]. apply (integrates_transfer _ _ _ _ _ _ (integrates_intro _ _ finite)); trivial.
    intros t. now rewrite <- Rmult_assoc, radon_nikodym_restores.
  Qed.

  Lemma negative_part_bound t : 0 <= nu t * Rmax (- ln (r t)) 0 <= pi t * exp (-1).
  Proof.
    pose proof (proj2 nu_measure t). pose proof (proj2 pi_measure t). pose proof (exp_pos (-1)).
    split; [apply Rmult_le_pos; [assumption | apply Rmax_r]|].
    destruct (Req_dec (nu t) 0) as [-> | inside]; [nra|]. apply Rmax_case; [|nra].
    rewrite radon_nikodym_quotient. apply negative_log_bound; [lra | now apply (dominated_positive nu)].
  Qed.
End Ratio.

Theorem log_density_integrable (S : space) (prior rival : measure S) theta :
  is_probability prior -> is_probability rival -> is_dominated rival prior ->
  let r := radon_nikodym rival prior in
  everywhere rival (fun t => 0 < r t) /\ is_integrable rival (fun t => Rmax (- ln (r t)) 0)
  /\ (density rival theta > 0 -> r theta > 0) /\ integrate rival (fun t => Rmax (- ln (r t)) 0) <= exp (-1).
Proof.
  intros probability [rival_measure _] dominated r.
  pose proof (radon_nikodym_positive rival prior rival_measure (proj1 probability) dominated) as positive.
  pose proof (negative_part_bound rival prior rival_measure (proj1 probability) dominated) as bound.
  destruct (integrates_const prior (exp (-1)) probability) as [finite_bound value].
  assert (is_integrable rival (fun t => Rmax (- ln (r t)) 0)).
  { refine (integrable_between _ _ _ _ _ (integrable_zero _ _) finite_bound bound). auto with measurable. }
  repeat split; trivial.
  - intros inside. now apply positive, Rgt_not_eq.
  - rewrite <- value. apply integral_monotone; trivial. apply bound.
Qed.

Section Claims.
  Variables (S : space) (prior : measure S) (loss : outcome S -> R) (w : R) (rival : measure S).
  Local Notation u := (tempered prior loss w).
  Local Notation q := (after u).
  Local Notation h := (radon_nikodym rival q).

  Theorem density_chain_rule theta :
    is_probability prior -> is_loss loss -> 0 < w -> is_probability rival -> has_normalizer prior loss w ->
    has_update u /\ radon_nikodym rival prior theta = h theta * factor u theta.
  Proof.
    intros probability _ _ _ finite_Z. split; [now apply update_exists|].
    pose proof (factor_positive probability finite_Z theta).
    rewrite !radon_nikodym_quotient, update_density. unfold Rdiv. rewrite Rinv_mult.
    generalize (/ prior theta). intros. field. lra.
  Qed.

  Theorem kl_density_form :
    is_probability prior -> is_loss loss -> 0 < w -> is_probability rival -> has_normalizer prior loss w ->
    (has_update u -> is_probability q -> has_finite_KL rival q) ->
    has_update u /\ has_finite_KL rival q /\ everywhere q (fun t => 0 < h t \/ h t = 0 /\ h t = 0)
    /\ is_integrable q (fun t => h t * ln (h t)) /\ KL rival q = integrate q (fun t => h t * ln (h t)).
  Proof.
    intros probability _ _ [rival_measure _] finite_Z finite.
    pose proof (update_exists probability finite_Z) as exists_u.
    pose proof (update_is_probability probability finite_Z) as q_probability.
    specialize (finite exists_u q_probability).
    destruct (KL_as_integral_of_ratio rival q (proj1 finite) finite).
    do 2 (split; trivial). split; [|easy]. intros t _.
    pose proof (radon_nikodym_nonneg rival q rival_measure (proj1 q_probability) (proj1 finite) t). lra.
  Qed.
End Claims.
