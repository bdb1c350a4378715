(* A space, a family and a prior small enough to compute with.
   They show that the hypotheses of the general theorems can be met, and that D has its textbook value. *)
From Coq Require Import Lra FunctionalExtensionality ClassicalEpsilon.
From Verify Require Export Definitions.
Import ListNotations.

(** Two outcomes, with the counting measure *)

Definition counting {T : Type} (atoms : list T) : Integral T :=
  finite_integral atoms (fun _ => 1) (fun _ => Rle_0_1).
Definition coin : space := {| outcome := bool; reference := counting [true; false] |}.
Definition biased (p : R) : measure coin := fun heads => if heads then p else 1 - p.

Lemma integrate_coin (nu : measure coin) g : integrate nu g = nu true * g true + nu false * g false.
Proof. unfold integrate; simpl. ring. Qed.

Lemma biased_is_probability p : 0 <= p <= 1 -> is_probability (biased p).
Proof.
  intros chance. repeat split.
  - intros []; simpl; lra.
  - unfold mass. rewrite integrate_coin. simpl. ring.
Qed.

Lemma biased_has_finite_KL (nu : measure coin) p : 0 < p < 1 -> has_finite_KL nu (biased p).
Proof. intros chance. split; [|exact I]. intros []; simpl; lra. Qed.

Lemma biased_differ p q : p <> q -> differ (biased p) (biased q).
Proof. intros apart same. apply apart, (same true); [now left | lra]. Qed.

(** The Bernoulli family *)

Definition scalar (x : R) : vector 1 := fun _ => x.

Lemma vector_is_scalar (v : vector 1) : exists x, v = scalar x.
Proof.
  exists (v Fin.F1). extensionality k. pattern k. apply Fin.caseS'; [reflexivity|]. apply Fin.case0.
Qed.

Lemma scalar_injective x y : scalar x = scalar y -> x = y.
Proof. intros same. exact (equal_f same Fin.F1). Qed.

Lemma dot_scalar b x : dot (scalar b) (scalar x) = b * x.
Proof. unfold dot, scalar; simpl. ring. Qed.

Definition bernoulli : family := {|
  sample := coin;
  dimension := 1;
  statistic := fun heads => scalar (if heads then 1 else 0);
  statistic_measurable := fun _ => I;
  log_base := fun _ => 0
|}.

(* The mean of the member with parameter b, and the parameter of the member with mean y. *)
Definition logistic (b : R) : R := exp b / (1 + exp b).
Definition logit (y : R) : R := ln y - ln (1 - y).

Lemma logistic_range b : 0 < logistic b < 1.
Proof.
  pose proof (exp_pos b). assert (logistic b * (1 + exp b) = exp b) by (unfold logistic; field; lra). nra.
Qed.

Lemma exp_minus a b : exp (a - b) = exp a / exp b.
Proof. unfold Rminus. now rewrite exp_plus, exp_Ropp. Qed.

Lemma ln_quotient a b : 0 < a -> 0 < b -> ln (a / b) = ln a - ln b.
Proof. intros. unfold Rdiv. rewrite ln_mult, ln_Rinv; auto using Rinv_0_lt_compat. Qed.

Lemma logistic_logit y : 0 < y < 1 -> logistic (logit y) = y.
Proof. intros inside. unfold logistic, logit. rewrite exp_minus, !exp_ln by lra. field. lra. Qed.

Lemma ln_logistic b : ln (logistic b) = b - ln (1 + exp b) /\ ln (1 - logistic b) = - ln (1 + exp b).
Proof.
  pose proof (exp_pos b). replace (1 - logistic b) with (/ (1 + exp b)) by (unfold logistic; field; lra).
  unfold logistic. now rewrite ln_quotient, ln_exp, ln_Rinv by lra.
Qed.

Lemma logit_logistic b : logit (logistic b) = b.
Proof. unfold logit. destruct (ln_logistic b). lra. Qed.

Lemma bernoulli_partition b : partition bernoulli (scalar b) = 1 + exp b.
Proof.
  unfold partition, base. rewrite integrate_coin. simpl.
  rewrite !dot_scalar, Rmult_1_r, Rmult_0_r, exp_0. ring.
Qed.

Lemma bernoulli_parameter b : is_parameter bernoulli b.
Proof.
  destruct (vector_is_scalar b) as [c ->]. split; [exact I|].
  rewrite bernoulli_partition. pose proof (exp_pos c). lra.
Qed.

Lemma bernoulli_log_likelihood b x :
  log_likelihood bernoulli (scalar b) (scalar x) = x * ln (logistic b) + (1 - x) * ln (1 - logistic b).
Proof.
  unfold log_likelihood, log_partition. rewrite bernoulli_partition. simpl. rewrite dot_scalar.
  destruct (ln_logistic b) as [-> ->]. ring.
Qed.

Lemma bernoulli_member b : member bernoulli (scalar b) = biased (logistic b).
Proof.
  pose proof (logistic_range b). extensionality heads. unfold member. simpl.
  rewrite bernoulli_log_likelihood, <- exp_ln by (destruct heads; simpl; lra).
  f_equal. destruct heads; simpl; ring.
Qed.

Lemma bernoulli_mean_of (law : measure coin) : mean_of bernoulli law = scalar (law true).
Proof. extensionality k. unfold mean_of. rewrite integrate_coin. simpl. unfold scalar. ring. Qed.

Lemma bernoulli_parameter_of y b : is_parameter_of bernoulli (scalar y) (scalar b) <-> logistic b = y.
Proof.
  unfold is_parameter_of. rewrite bernoulli_mean_of, bernoulli_member. split.
  - intros (_ & _ & same). now apply scalar_injective.
  - intros <-. split; [apply bernoulli_parameter | now split].
Qed.

Theorem bernoulli_mean_range_iff y : mean_range bernoulli (scalar y) <-> 0 < y < 1.
Proof.
  split.
  - intros [b has_mean_y]. destruct (vector_is_scalar b) as [c ->].
    apply bernoulli_parameter_of in has_mean_y as <-. apply logistic_range.
  - intros inside. exists (scalar (logit y)). now apply bernoulli_parameter_of, logistic_logit.
Qed.

Lemma bernoulli_mean_range y : 0 < y < 1 -> mean_range bernoulli (scalar y).
Proof. apply bernoulli_mean_range_iff. Qed.

Lemma bernoulli_canonical y : 0 < y < 1 -> canonical bernoulli (scalar y) = scalar (logit y).
Proof.
  intros inside.
  assert (chosen : is_parameter_of bernoulli (scalar y) (canonical bernoulli (scalar y))).
  { unfold canonical. now apply epsilon_spec, bernoulli_mean_range. }
  destruct (vector_is_scalar (canonical bernoulli (scalar y))) as [b is_b]. rewrite is_b in *.
  apply bernoulli_parameter_of in chosen as <-. now rewrite logit_logistic.
Qed.

Lemma bernoulli_P y : 0 < y < 1 -> P bernoulli (scalar y) = biased y.
Proof. intros inside. unfold P. now rewrite bernoulli_canonical, bernoulli_member, logistic_logit. Qed.

Theorem bernoulli_core_iff x : core bernoulli (scalar x) <-> 0 <= x <= 1.
Proof.
  split.
  - intros (law & ((_ & nonneg) & _ & one) & _ & _ & has_mean_x).
    rewrite bernoulli_mean_of in has_mean_x. apply scalar_injective in has_mean_x as <-.
    unfold mass in one. rewrite integrate_coin in one.
    pose proof (nonneg true). pose proof (nonneg false). lra.
  - intros inside. exists (biased x). split; [now apply biased_is_probability|].
    rewrite bernoulli_mean_of. repeat split. unfold is_dominated, base. intros. lra.
Qed.

Lemma bernoulli_core x : 0 <= x <= 1 -> core bernoulli (scalar x).
Proof. apply bernoulli_core_iff. Qed.

(** Its divergence. At x = 0 and x = 1 a factor 0 stands before ln 0, whose value does not matter. *)

Lemma times_ln_quotient x y : 0 <= x -> 0 < y -> x * ln (x / y) = x * ln x - x * ln y.
Proof. intros [positive | <-] ?; [rewrite ln_quotient by assumption|]; ring. Qed.

Lemma times_ln_above_tangent x y : 0 <= x -> 0 < y -> x - y <= x * ln x - x * ln y.
Proof.
  intros [positive | <-] ?; [|lra]. pose proof (exp_ineq1_le (ln y - ln x)) as tangent.
  rewrite exp_minus, !exp_ln in tangent by assumption.
  assert (x * (y / x) = y) by (field; lra). nra.
Qed.

Lemma times_ln_shrunk x y c : 0 <= x -> 0 < c -> c * x <= y -> x * (ln c + ln x) <= x * ln y.
Proof.
  intros [positive | <-] ? below; [|lra]. apply Rmult_le_compat_l; [lra|]. rewrite <- ln_mult by assumption.
  destruct below as [below | ->]; [left; apply ln_increasing; nra | lra].
Qed.

Lemma bernoulli_likelihood_bound x : 0 <= x <= 1 ->
  is_lub (log_likelihoods bernoulli (scalar x)) (x * ln x + (1 - x) * ln (1 - x)).
Proof.
  intros inside. split.
  - intros v (b & _ & ->). destruct (vector_is_scalar b) as [c ->]. rewrite bernoulli_log_likelihood.
    pose proof (logistic_range c). pose proof (times_ln_above_tangent x (logistic c)).
    pose proof (times_ln_above_tangent (1 - x) (1 - logistic c)). lra.
  - (* At the ends no member attains the bound. The mean y, a little nearer 1/2, comes within e of it. *)
    intros bound is_bound. apply le_epsilon. intros e positive.
    assert (share : 0 < exp (- e) < 1).
    { split; [apply exp_pos|]. rewrite <- exp_0. apply exp_increasing. lra. }
    set (y := exp (- e) * x + (1 - exp (- e)) / 2).
    assert (0 <= exp (- e) * x <= exp (- e)) by nra.
    assert (below : log_likelihood bernoulli (scalar (logit y)) (scalar x) <= bound).
    { apply is_bound. exists (scalar (logit y)). auto using bernoulli_parameter. }
    rewrite bernoulli_log_likelihood, logistic_logit in below by (unfold y; lra).
    pose proof (times_ln_shrunk x y (exp (- e))) as heads.
    pose proof (times_ln_shrunk (1 - x) (1 - y) (exp (- e))) as tails.
    rewrite ln_exp in heads, tails. unfold y in *. lra.
Qed.

Lemma bernoulli_has_conjugate x : 0 <= x <= 1 -> has_conjugate bernoulli (scalar x).
Proof. intros inside. eexists. now apply bernoulli_likelihood_bound. Qed.

Lemma bernoulli_conjugate x : 0 <= x <= 1 -> conjugate bernoulli (scalar x) = x * ln x + (1 - x) * ln (1 - x).
Proof.
  intros inside. apply (is_lub_u (log_likelihoods bernoulli (scalar x))).
  - unfold conjugate, supremum. now apply epsilon_spec, bernoulli_has_conjugate.
  - now apply bernoulli_likelihood_bound.
Qed.

Theorem bernoulli_divergence x y : 0 <= x <= 1 -> 0 < y < 1 ->
  D bernoulli (scalar x) (scalar y) = x * ln (x / y) + (1 - x) * ln ((1 - x) / (1 - y)).
Proof.
  intros in_core in_range. unfold D.
  rewrite bernoulli_conjugate, bernoulli_canonical, bernoulli_log_likelihood, logistic_logit by assumption.
  rewrite !times_ln_quotient by lra. ring.
Qed.

(** A prior with half its mass at the mean 1/4 and half at 3/4 *)

Definition bernoulli_mean (y : R) (inside : 0 < y < 1) : mean bernoulli :=
  Build_mean bernoulli (scalar y) (bernoulli_mean_range y inside).
Definition quarter : mean bernoulli := bernoulli_mean (1 / 4) ltac:(lra).
Definition three_quarters : mean bernoulli := bernoulli_mean (3 / 4) ltac:(lra).

Definition two_coins : prior_space := {|
  members := bernoulli;
  on_means := counting [quarter; three_quarters];
  divergence_measurable := fun _ _ => I
|}.
Definition even_prior : prior two_coins := fun _ => 1 / 2.

Lemma integrate_even_prior g : integrate even_prior g = (g quarter + g three_quarters) / 2.
Proof. unfold integrate, even_prior; simpl. field. Qed.

Lemma even_prior_is_probability : is_probability even_prior.
Proof.
  repeat split.
  - intros y. unfold even_prior. lra.
  - unfold mass. rewrite integrate_even_prior. field.
Qed.

Lemma even_prior_is_prior : is_prior even_prior.
Proof.
  split; [apply even_prior_is_probability|]. intros vanishes.
  specialize (vanishes quarter (or_introl eq_refl) Rlt_0_1). unfold even_prior in vanishes. lra.
Qed.

Lemma even_prior_F m x : 0 <= x <= 1 -> F even_prior m (scalar x).
Proof. intros inside. split; [now apply bernoulli_core | exact I]. Qed.

Lemma even_prior_has_evidence xs : each xs (core bernoulli) -> has_evidence even_prior xs.
Proof.
  intros in_core. repeat split; [exact in_core|]. clear in_core.
  assert (positive : forall y, 0 < @likelihood two_coins xs y).
  { intros y. unfold likelihood. induction xs; simpl; auto using Rlt_0_1, Rmult_lt_0_compat, exp_pos. }
  unfold evidence. rewrite integrate_even_prior.
  pose proof (positive quarter). pose proof (positive three_quarters). lra.
Qed.
