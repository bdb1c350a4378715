(* The hypotheses of the theorems on mixtures, gain and regret can be met: by coins, and an improper prior. *)
From Coq Require Import Lra.
From Verify Require Import Coin SeriesPrior Mixtures Gain Regret.
Import ListNotations.
Open Scope R_scope.

Definition heads : point bernoulli := scalar 1.
Definition tails : point bernoulli := scalar 0.

Lemma two_tosses : each [heads; tails] (core bernoulli).
Proof. repeat (apply each_cons; split); [apply bernoulli_core; lra.. | apply each_nil]. Qed.

Lemma one_toss x : 0 <= x <= 1 -> each [scalar x] (core bernoulli).
Proof. intros. apply each_cons. auto using bernoulli_core, each_nil. Qed.

Lemma two_tosses_proper : F even_prior (INR 2) (average [heads; tails]).
Proof. split; [now apply core_average, two_tosses | exact I]. Qed.

Lemma heads_proper : F even_prior (INR 1) (average [heads]).
Proof. rewrite average_single. apply even_prior_F. lra. Qed.

Lemma heads_make_steep_proper : F steep_prior (INR 1) (average [heads]).
Proof. rewrite average_single. apply steep_F1_has_an_edge. lra. Qed.

Definition one_heads : each [heads] (core bernoulli) := one_toss 1 ltac:(lra).
Definition one_tails : each [tails] (core bernoulli) := one_toss 0 ltac:(lra).
Local Notation some := (not_eq_sym (@nil_cons _ _ _)).
Local Notation one_le_two := (le_S 1 1 (le_n 1)).

(** Predictions and posteriors *)

Example mixture_exchangeable_instance :=
  mixture_exchangeable two_coins 1 2 1 1 even_prior [heads] [tails] [heads; tails] [heads]
    one_le_two (le_n 1) even_prior_is_prior eq_refl one_heads eq_refl one_tails
    eq_refl some two_tosses eq_refl some one_heads I.

Example predictor_sufficiency_instance :=
  predictor_sufficiency two_coins 2 1 even_prior [heads; tails] [heads] one_le_two (le_n 1)
    even_prior_is_prior eq_refl some two_tosses eq_refl some one_heads two_tosses_proper.

Example predictor_consistency_instance :=
  predictor_consistency two_coins 1 2 1 even_prior [heads] [heads; tails] [tails] one_le_two (le_n 1)
    even_prior_is_prior eq_refl one_heads eq_refl some two_tosses eq_refl some one_tails (fun _ => I).

Example predictive_mixture_instance :=
  predictive_mixture rare_coins 1 steep_prior [heads] tails (le_n 1) steep_prior_is_prior
    eq_refl some one_heads (bernoulli_core 0 ltac:(lra)) heads_make_steep_proper.

Example posterior_update_instance :=
  posterior_update rare_coins 1 steep_prior [heads] tails (rare_coin 1) (le_n 1) steep_prior_is_prior
    eq_refl some one_heads (bernoulli_core 0 ltac:(lra)) heads_make_steep_proper.

Example posteriors_commute_instance :=
  posteriors_commute two_coins 2 1 even_prior [heads; tails] [heads] quarter one_le_two (le_n 1)
    even_prior_is_prior eq_refl some two_tosses eq_refl some one_heads two_tosses_proper heads_proper.

Example posterior_ratio_instance :=
  posterior_ratio two_coins 2 1 even_prior [heads; tails] [heads] quarter one_le_two (le_n 1)
    even_prior_is_prior eq_refl some two_tosses eq_refl some one_heads two_tosses_proper heads_proper
    (ltac:(lra) : 1 / 2 > 0).

Example prior_recovery_instance :=
  prior_recovery rare_coins 1 steep_prior [heads] (rare_coin 1) (le_n 1) steep_prior_is_prior
    eq_refl some one_heads heads_make_steep_proper.

(** Two priors: the even one, and the one that weighs each coin by its mean *)

Definition leaning_prior : prior two_coins := fun y => Rabs (coordinates bernoulli y Fin.F1).

Lemma leaning_prior_is_probability : is_probability leaning_prior.
Proof.
  repeat split; [intros y; apply Rabs_pos|]. unfold mass, integrate, leaning_prior. simpl. unfold scalar.
  rewrite !Rabs_right; lra.
Qed.

Example mixture_ratio_instance :=
  Gain.mixture_ratio two_coins 2 even_prior leaning_prior [heads; tails] one_le_two
    even_prior_is_probability leaning_prior_is_probability eq_refl some two_tosses.

Example regret_direction_instance :=
  regret_direction two_coins 1 even_prior leaning_prior [heads] (le_n 1)
    even_prior_is_probability leaning_prior_is_probability eq_refl some one_heads.

(** The gain on the coin of mean 1/4 *)

Example gain_identity_instance :=
  gain_identity two_coins 2 even_prior quarter [heads; tails] one_le_two
    even_prior_is_probability (is_mean _ quarter) eq_refl some two_tosses.

(* For u = 3/4 and δ = D(u‖1/4) = (ln 3)/2, the set W(u) holds u. *)
Definition delta : R := D bernoulli three_quarters quarter.

Lemma delta_positive : 0 < delta.
Proof.
  unfold delta. simpl. rewrite bernoulli_divergence by lra.
  replace (3 / 4 / (1 / 4)) with 3 by lra. replace ((1 - 3 / 4) / (1 - 1 / 4)) with (/ 3) by lra.
  rewrite ln_Rinv by lra. pose proof (ln_increasing 1 3) as positive. rewrite ln_1 in positive. lra.
Qed.

Lemma in_own_gain_set : D bernoulli three_quarters three_quarters < delta - delta / 2.
Proof. rewrite D_self by apply is_mean. pose proof delta_positive. lra. Qed.

Lemma gain_set_has_mass :
  integrate even_prior (fun y => when (D bernoulli three_quarters y < delta - delta / 2) 1 0) > 0.
Proof. rewrite integrate_even_prior, (when_true _ _ _ in_own_gain_set). when_cases; lra. Qed.

Lemma two_is_a_size : IZR (Int_part 2) = 2 /\ 1 <= 2.
Proof. split; [|lra]. change 2 with (INR 2) at 1. now rewrite Int_part_INR. Qed.

Example gain_bound_instance :=
  gain_bound two_coins even_prior quarter three_quarters 2 delta even_prior_is_probability
    (is_mean _ quarter) (bernoulli_core (3 / 4) ltac:(lra)) two_is_a_size (conj delta_positive (Rle_refl _))
    (fun _ _ => gain_set_has_mass).

Lemma on_the_way_to_heads : let u := add (scale (1 - 2 / 3) quarter) (scale (2 / 3) heads) in
  D bernoulli u three_quarters < D bernoulli u quarter - delta / 2.
Proof.
  intros u. replace u with (coordinates _ three_quarters); [exact in_own_gain_set|].
  apply vector_ext. intros k. unfold u, add, scale, heads. simpl. unfold scalar. lra.
Qed.

Example gain_set_nested_instance :=
  gain_set_nested bernoulli quarter heads three_quarters (2 / 3) delta (is_mean _ quarter)
    (bernoulli_core 1 ltac:(lra)) (is_mean _ three_quarters) ltac:(lra) delta_positive
    (fun _ => on_the_way_to_heads).

Example gain_set_on_sphere_instance :=
  gain_set_on_sphere bernoulli quarter three_quarters (scalar (2 / 3))
    (is_mean _ quarter) (is_mean _ three_quarters) (bernoulli_mean_range (2 / 3) ltac:(lra))
    ltac:(intros same%(scalar_injective (3 / 4) (1 / 4)); lra).

(** Regret *)

Lemma two_tosses_interior : mean_range bernoulli (average [heads; tails]).
Proof.
  replace (average _) with (scalar (1 / 2)); [apply bernoulli_mean_range; lra|].
  apply vector_ext. intros k. unfold average, scale, vector_total, heads, tails, scalar. simpl. lra.
Qed.

Example regret_ratio_instance :=
  regret_ratio bernoulli [heads; tails] quarter (1 / 6) (conj some two_tosses) (is_mean _ quarter) ltac:(lra).

Example regret_density_form_instance :=
  regret_density_form bernoulli [heads] [tails] quarter (1 / 3) (conj some one_heads) (conj some one_tails)
    (is_mean _ quarter) ltac:(lra) (fun _ => two_tosses_interior).
