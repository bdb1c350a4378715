(* Definitions.v gives each measure by a density. This file shows that a density gives a σ-additive measure,
   that [integrate] is integration against it, and that the update is such a measure, of mass 1. *)
From Coq Require Import Reals.
From HB Require Import structures.
Set Warnings "-notation-overridden,-ambiguous-paths,-redundant-canonical-projection".
From mathcomp Require Import all_ssreflect ssralg ssrnum.
From mathcomp.classical Require Import boolp classical_sets functions cardinality fsbigop.
From mathcomp.analysis Require Import reals ereal signed topology normedtype sequences numfun.
From mathcomp.analysis Require Import measure lebesgue_measure lebesgue_integral Rstruct.
From Verify Require Import Lebesgue.
Import Order.TTheory GRing.Theory Num.Theory.
Set Implicit Arguments.
Unset Strict Implicit.
Local Open Scope classical_set_scope.
Local Open Scope ring_scope.
Local Open Scope ereal_scope.

(* g is dν/dμ: a measurable function, never negative, with ν(E) = ∫_E g dμ. *)
Definition has_density d (T : measurableType d) (nu : measure_on T) (g : T -> real) (mu : measure_on T) :=
  [/\ measurable_fun setT g, forall t, (0 <= g t)%R
    & forall E, measurable E -> nu E = \int[mu]_(t in E) (g t)%:E].

Lemma integral_on d (T : measurableType d) (mu : measure_on T) (E : set T) (g : T -> real) :
  \int[mu]_(t in E) (g t)%:E = \int[mu]_t ((\1_E t)%:E * (g t)%:E).
Proof.
  rewrite [LHS]integral_mkcond; apply: eq_integral => t _.
  by rewrite /patch indicE; case: (t \in E); rewrite ?mul1e ?mul0e.
Qed.

(** A density gives a measure, finite or not *)

Section WithDensity.
  Context d (T : measurableType d) (mu : measure_on T) (g : T -> real).
  Hypotheses (borel : measurable_fun setT g) (nonneg : forall t, (0 <= g t)%R).

  (* The two proofs are arguments so that mathcomp can infer that this is a measure. *)
  Definition with_density (_ : measurable_fun setT g) (_ : forall t, (0 <= g t)%R) (E : set T) :=
    \int[mu]_(t in E) (g t)%:E.
  Local Notation nu := (with_density borel nonneg).

  Let empty : nu set0 = 0.
  Proof. exact: integral_set0. Qed.

  Let never_negative E : 0 <= nu E.
  Proof. by apply: integral_ge0 => t _; rewrite lee_fin. Qed.

  (* The indicator of a disjoint union is the sum of the indicators, and the integral commutes with it. *)
  Let additive : semi_sigma_additive nu.
  Proof.
    move=> E events disjoint _.
    suff -> : nu (\bigcup_n E n) = \sum_(n <oo) nu (E n).
      by apply: is_cvg_ereal_nneg_natsum => n _; exact: never_negative.
    under eq_eseries do rewrite /with_density integral_on.
    rewrite -integral_nneseries //; last 2 first.
    - by move=> n; apply/EFin_measurable_fun; apply: measurable_funM => //; exact: measurable_fun_indic.
    - by move=> n t _; rewrite mule_ge0 // lee_fin.
    rewrite /with_density integral_on; apply: eq_integral => t _.
    under eq_eseries do rewrite muleC.
    rewrite nneseriesrM; last by move=> n _; rewrite lee_fin.
    rewrite muleC; congr (_ * _).
    exact: (measure_bigcup [the measure _ _ of @dirac _ _ t real_realType]).
  Qed.

  HB.instance Definition _ := isMeasure.Build _ _ _ nu empty never_negative additive.

  Theorem density_is_a_measure : exists nu : measure_on T, has_density nu g mu.
  Proof. by exists [the measure _ _ of nu]. Qed.
End WithDensity.

(** Integration against it: simple functions, then their limits, then differences *)

Section ChangeOfMeasure.
  Context d (T : measurableType d) (nu mu : measure_on T) (g : T -> real).
  Hypothesis density : has_density nu g mu.

  Let borel : measurable_fun setT g. Proof. by case: density. Qed.
  Let nonneg t : (0 <= g t)%R. Proof. by case: density. Qed.

  Lemma change_of_measure_simple (h : {nnsfun T >-> real_realType}) :
    \int[nu]_t (h t)%:E = \int[mu]_t ((h t)%:E * (g t)%:E).
  Proof.
    have level r : measurable_fun setT (\1_(h @^-1` [set r]) : T -> real) by exact: measurable_fun_indic.
    under [LHS]eq_integral do rewrite fimfunE -fsumEFin //.
    rewrite [LHS]ge0_integral_fsum //; last 2 first.
    - by move=> r; exact/EFin_measurable_fun/measurable_funrM.
    - by move=> r t _; rewrite EFinM nnfun_muleindic_ge0.
    under [RHS]eq_integral => t _.
      rewrite fimfunE -fsumEFin // ge0_mule_fsuml; last by move=> r; rewrite EFinM nnfun_muleindic_ge0.
      over.
    rewrite [RHS]ge0_integral_fsum //; last 2 first.
    - by move=> r; apply/EFin_measurable_fun; apply: measurable_funM => //; exact: measurable_funrM.
    - by move=> r t _; rewrite EFinM mule_ge0 ?nnfun_muleindic_ge0 // lee_fin.
    apply: eq_fsbigr => r /[!inE] -[s _ <-]; rewrite integralM_indic_nnsfun // integral_indic // setIT.
    under [RHS]eq_integral do rewrite EFinM -muleA.
    rewrite ge0_integralM_EFin //; last 2 first.
    - by move=> t _; rewrite mule_ge0 // lee_fin.
    - by apply/EFin_measurable_fun; exact: measurable_funM.
    by case: density => _ _ -> //; rewrite integral_on.
  Qed.

  Lemma change_of_measure_nonneg (f : T -> \bar real_realType) :
    measurable_fun setT f -> (forall t, 0 <= f t) -> \int[nu]_t f t = \int[mu]_t ((g t)%:E * f t).
  Proof.
    move=> borel_f nonneg_f; under [RHS]eq_integral do rewrite muleC.
    have [h [growing converges]] := approximation measurableT borel_f (fun t _ => nonneg_f t).
    transitivity (lim (fun n => \int[nu]_t (h n t)%:E)).
      rewrite -monotone_convergence //.
      - by apply: eq_integral => t _; apply/esym/cvg_lim => //; exact: converges.
      - by move=> n; exact/EFin_measurable_fun.
      - by move=> n t _; rewrite lee_fin.
      - by move=> t _ m n later; rewrite lee_fin; apply/lefP/growing.
    under eq_fun do rewrite change_of_measure_simple.
    rewrite -monotone_convergence //.
    - by apply: eq_integral => t _; apply/cvg_lim => //; apply: cvgeMr => //; exact: converges.
    - by move=> n; apply/EFin_measurable_fun; exact: measurable_funM.
    - by move=> n t _; rewrite mule_ge0 // lee_fin.
    - by move=> t _ m n later; rewrite lee_fin ler_wpmul2r //; apply/lefP/growing.
  Qed.

  Lemma change_of_measure_signed (f : T -> real) :
    measurable_fun setT f -> \int[nu]_t (f t)%:E = \int[mu]_t (g t * f t)%:E.
  Proof.
    move=> /EFin_measurable_fun borel_f; rewrite [LHS]integralE [RHS]integralE.
    rewrite (change_of_measure_nonneg (emeasurable_fun_funepos borel_f)) //.
    rewrite (change_of_measure_nonneg (emeasurable_fun_funeneg borel_f)) //.
    congr (_ - _); apply: eq_integral => t _.
    - by rewrite /funepos /= !maxEFin -EFinM maxr_pmulr // mulr0.
    - by rewrite /funeneg /= !maxEFin -EFinM maxr_pmulr // mulr0 mulrN.
  Qed.

  Lemma change_of_measure_integrable (f : T -> real) : measurable_fun setT f ->
    nu.-integrable setT (EFin \o f) <-> mu.-integrable setT (EFin \o (fun t => g t * f t)%R).
  Proof.
    move=> borel_f.
    have same_size : \int[nu]_t `|(f t)%:E| = \int[mu]_t `|(g t * f t)%:E|.
      rewrite change_of_measure_nonneg //; last exact/measurable_fun_comp/EFin_measurable_fun.
      by apply: eq_integral => t _; rewrite /= normrM (ger0_norm (nonneg t)).
    split=> -[_ bounded]; split.
    - by apply/EFin_measurable_fun; exact: measurable_funM.
    - by rewrite -same_size.
    - exact/EFin_measurable_fun.
    - by rewrite same_size.
  Qed.

  (* The first part holds for every measurable f, so also for a non-negative one whose integral is +∞. *)
  Theorem change_of_measure (f : T -> real) : measurable_fun setT f ->
    \int[nu]_t (f t)%:E = \int[mu]_t (g t * f t)%:E
    /\ (nu.-integrable setT (EFin \o f) <-> @Definitions.is_integrable (space_of mu) g f)
    /\ (nu.-integrable setT (EFin \o f) ->
        \int[nu]_t (f t)%:E = (@Definitions.integrate (space_of mu) g f)%:E).
  Proof.
    move=> borel_f; rewrite change_of_measure_signed //; split=> //.
    split; first exact: change_of_measure_integrable.
    by move=> /(change_of_measure_integrable borel_f) /finite_value <-.
  Qed.
End ChangeOfMeasure.

Theorem chain_rule d (T : measurableType d) (nu q pi : measure_on T) (h g : T -> real) :
  has_density nu h q -> has_density q g pi -> has_density nu (fun t => h t * g t)%R pi.
Proof.
  move=> [borel_h nonneg_h nu_is] density; have [borel_g nonneg_g _] := density.
  split=> [|t|E event]; [exact: measurable_funM | exact: mulr_ge0 |].
  rewrite nu_is // [LHS]integral_on [RHS]integral_on (change_of_measure_signed density); last first.
    by apply: measurable_funM => //; exact: measurable_fun_indic.
  by apply: eq_integral => t _; rewrite mulrC -mulrA.
Qed.

(** The update *)

Section Update.
  Context d (T : measurableType d) (pi : measure_on T) (loss : T -> real) (w : real).
  Local Notation weight := (fun t => Rtrigo_def.exp (Rmult (Ropp w) (loss t)) : real).
  Local Notation u := (@Definitions.tempered (space_of pi) (@itself _ _ pi) loss w).

  Hypotheses (probability : pi setT = 1) (borel_loss : measurable_fun setT loss).
  Hypothesis finite_Z : \int[pi]_t (weight t)%:E < +oo.

  Let nonneg t : (0 <= weight t)%R.
  Proof. by apply/RleP; left; exact: exp_pos. Qed.

  Let finite : pi.-integrable setT (EFin \o weight).
  Proof.
    apply: finite_nonneg => //; apply: (measurable_fun_comp borel_exp).
    exact: (measurable_funrM (Ropp w : real) borel_loss).
  Qed.

  (* Were Z zero, the positive weight would vanish outside a null set, and the whole space is not null. *)
  Let positive_Z : Rlt R0 (Rintegral pi setT weight).
  Proof.
    apply/RltP; rewrite lt_def; apply/andP; split; last first.
      by rewrite -lee_fin finite_value //; apply: integral_ge0 => t _; rewrite lee_fin.
    apply/eqP => /(value_zero_iff finite nonneg) [N [_ null covers]].
    have whole : N = setT by apply/seteqP; split=> // t _; apply: covers; exact: Rgt_not_eq (exp_pos _).
    by move: null; rewrite whole probability => -[]; exact: R1_neq_R0.
  Qed.

  Theorem update_is_a_measure :
    Definitions.has_update u
    /\ exists q : measure_on T,
       [/\ has_density q (Definitions.factor u) pi, has_density q (Definitions.after u) pi & q setT = 1].
  Proof.
    have Z_is : Definitions.normalizer_of u = Rintegral pi setT weight by exact: integrate_itself.
    split; first by split; [exact/is_integrable_itself | rewrite Z_is].
    have -> : Definitions.after u = Definitions.factor u by apply/funext => t; exact: Rmult_1_l.
    pose c : real := Rinv (Rintegral pi setT weight).
    have -> : Definitions.factor u = (fun t => c * weight t)%R.
      by apply/funext => t; rewrite /Definitions.factor Z_is; exact: Rmult_comm.
    have finite_factor := finite_scale c finite.
    have [||q density] := @density_is_a_measure _ _ pi (fun t => c * weight t)%R.
    - exact/EFin_measurable_fun/finite_factor.1.
    - by move=> t; apply: mulr_ge0 (nonneg t); apply/RleP; left; exact: Rinv_0_lt_compat.
    exists q; split=> //; case: density => _ _ -> //.
    rewrite -(finite_value finite_factor) value_scale //; congr EFin.
    exact: Rinv_l (Rgt_not_eq _ _ positive_Z).
  Qed.
End Update.
